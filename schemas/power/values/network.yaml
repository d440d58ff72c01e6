# Equipment and its states. Line and station-area names are made up.
values:
  voltage:
    - {group: medium, weight: 10, values: [10kV]}
    - {group: medium, weight: 5, values: [10千伏]}
    - {group: medium, weight: 2, values: [10KV, 10kv]}
    - {group: medium, weight: 0.6, values: [十千伏, 20kV, 6kV]}
    - {group: high, weight: 3, values: [35kV, 110kV, 35千伏, 110千伏, 220kV]}
    - group: high
      weight: 0.7
      values: [220千伏, 500kV, 500千伏, 35KV, 110KV, 220KV, 35kv, 110kv, 66kV,
        三十五千伏]
    - {group: low, weight: 1.6, values: [380V, 220V, 0.4kV]}
    - {group: low, weight: 0.5, values: [380伏, 220伏, 400V, 0.4千伏, 380v]}
  device_type:
    - {domain: [台账, 配变异常], group: transformer, weight: 10, values: [配变]}
    - {domain: [台账, 配变异常], group: transformer, weight: 6, values: [变压器]}
    - {domain: [台账, 配变异常], group: transformer, weight: 2, values: [配电变压器, 公变, 专变]}
    - domain: [台账, 配变异常]
      group: transformer
      weight: 0.5
      values: [箱变, 柱上变, 公用配变, 柱上变压器, 公用变压器, 箱式变压器]
    - {domain: 台账, group: transformer, weight: 2, values: [主变]}
    - {domain: [电量, 台账, 线损, 配变异常, 电费, 客服], group: area, weight: 7, values: [台区]}
    - {domain: [台账, 线损], group: area, weight: 0.3, values: [公变台区]}
    - {domain: [电量, 台账, 线损, 客服], group: line, weight: 6, values: [线路]}
    - {domain: [台账, 线损], group: line, weight: 0.4, values: [配电线路, 馈线, 配网线路]}
    - {domain: 台账, group: line, weight: 0.8, values: [电缆, 架空线路, 输电线路, 电缆线路]}
    - {domain: 台账, group: meter, weight: 5, values: [电能表, 采集终端]}
    - {domain: 台账, group: meter, weight: 2, values: [电表, 智能电表, 集中器]}
    - domain: 台账
      group: meter
      weight: 0.6
      values: [智能电能表, 智能表, 互感器, 计量箱, 采集器, 专变终端, 表计, 电流互感器, 单相电能表, 三相电能表,
        融合终端]
    - {domain: 台账, group: other, weight: 1.2, values: [开关, 断路器, 变电站, 环网柜, 开关柜, 杆塔, 充电桩]}
    - domain: 台账
      group: other
      weight: 0.5
      values: [柱上开关, 隔离开关, 配电室, 开闭所, 电容器, 避雷器, 电缆分支箱, 配电柜]
  device_status:
    - {weight: 10, values: [在运]}
    - {weight: 5, values: [停运, 退役, 库存]}
    - {values: [报废, 备用, 在用, 运行中, 闲置, 停用, 待投运, 在库, 拆除, 待报废, 未投运, 待安装, 检修]}
  line:
    - {weight: 2, values: [城东线, 城西线, 城南线, 城北线, 南郊512线, 工业线]}
    - values: [北郊线, 东关线, 西关线, 开发区线, 工业园线, 新华线, 迎宾线, 滨河线, 化工线, 钢厂线, 水厂线, 铁西线,
        河东线, 东环线, 北环线, 建设线, 中山线, 光明线, 兴华线, 朝阳线, 振兴线, 学府线, 园区线, 农场线, 矿区线,
        南因线, 柳林线, 杨庄线, 李村线, 王家庄线, 大马线, 石铜线, 正无线, 元赵线, 和平路线, 人民路线, 医院线, 站前线,
        城东一线, 城西二线, 工业三线, 东郊I线, 西郊II线, 开发Ⅰ线, 滨河Ⅱ回线, 南环1号线, 园区2号线, 新城3线,
        北关513线, 东庄521线, 西环531线, 化肥厂514线, 杨村045线, 兴安622线, 韩村915线, 城关511线,
        商贸526线, 512线, 523南环线, 515城北线, 张庄支线, 刘营分支线, 高新甲线, 港口乙线, 东王村专线, 城区主干线,
        青园街线, 龙泉F12线]
  station_area:
    - {weight: 2, values: [东王村2号台区, 幸福小区台区]}
    - values: [西王村台区, 李家庄台区, 张家庄村台区, 南关村台区, 北马村台区, 小刘庄台区, 赵家营台区, 大郭村台区,
        东杜村台区, 阳光小区台区, 锦绣花园台区, 翡翠城台区, 金色家园台区, 和平里台区, 建华小区台区, 水岸新城台区,
        碧水湾小区台区, 中心小学台区, 镇政府台区, 卫生院台区, 农贸市场台区, 工业园台区, 火车站台区, 南街台区, 商业街台区,
        杨家寨台区, 三里庄台区, 十里铺台区, 孙村东台区, 陈庄村北台区, 柳树沟台区, 新民居台区, 机井台区, 李家庄1号台区,
        王村3号台区, 南庄村1号台区, 北关2号台区, 西营村4号台区, 马家庄5号台区, 刘村6号台区, 后屯村12号台区,
        前进村一号台区, 高家屯二号台区, 东关村三号台区, 幸福小区2号台区, 阳光花园1号台区, 丽景苑3号台区, 康乐小区5号台区,
        育才路1号台区, 文化街2号台区, "周家庄1#台区", "吴村2#台区", "郭庄#3台区", "永安村#1台区", 宋村南2号台区,
        河西村东1号台区, 韩庄新村台区, 御景园一期台区, 盛世华庭二期台区, 书香苑A区台区, 温泉小区东区台区, 东杨村1号公变台区,
        小河村公变台区, 西庄2号变台区, 大营村机井3号台区, 光明社区台区, 红旗村台区, 南因村1号台区, 城关镇3号台区, 5号台区,
        018号台区, 上庄村1台区, 石桥村二台区]
  loss_type:
    - {weight: 12, values: [高损]}
    - {weight: 7, values: [负损]}
    - {weight: 4, values: [不可算]}
    - {weight: 0.5, values: [负线损, 高线损, 超高损, 高负损, 不可计算]}
  anomaly:
    - {weight: 8, values: [重载, 过载, 低电压, 三相不平衡]}
    - {weight: 2.5, values: [重过载, 轻载, 过电压, 空载]}
    - weight: 0.6
      values: [超载, 高电压, 电压越限, 出口低电压, 三相负荷不平衡, 三相电流不平衡, 缺相, 油温过高, 反向重载, 反向过载,
        严重过载, 过负荷]
