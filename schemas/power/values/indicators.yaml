# What is measured. `units` are those that a threshold on it may have.
values:
  indicator:
    - domain: 电量
      group: consumed
      units: [万千瓦时, 千瓦时, 亿千瓦时, 度, 万度, kWh, 万kWh]
      weight: 14
      values: [售电量, 用电量]
    - domain: 电量
      group: consumed
      units: [万千瓦时, 千瓦时, 亿千瓦时, 度, 万度, kWh, 万kWh]
      weight: 6
      values: [电量]
    - domain: 电量
      group: consumed
      units: [万千瓦时, 千瓦时, 亿千瓦时, 度, 万度, kWh, 万kWh]
      weight: 0.5
      values: [结算电量, 抄见电量, 销售电量, 售电电量]
    - domain: 电量
      group: supplied
      units: [万千瓦时, 千瓦时, 亿千瓦时, 度, 万度, kWh, 万kWh]
      weight: 8
      values: [供电量]
    - domain: 电量
      group: supplied
      units: [万千瓦时, 千瓦时, 亿千瓦时, 度, 万度, kWh, 万kWh]
      weight: 0.8
      values: [全社会用电量, 购电量, 网供电量, 外购电量, 交易电量, 下网电量]
    - domain: 电量
      group: generated
      units: [万千瓦时, 千瓦时, 亿千瓦时, 度, 万度, kWh, 万kWh]
      weight: 5
      values: [上网电量]
    - domain: 电量
      group: generated
      units: [万千瓦时, 千瓦时, 亿千瓦时, 度, 万度, kWh, 万kWh]
      weight: 1.5
      values: [发电量]
    - domain: 电量
      group: generated
      units: [万千瓦时, 千瓦时, 亿千瓦时, 度, 万度, kWh, 万kWh]
      weight: 0.3
      values: [自发自用电量]
    - {domain: 电量, group: load, units: [千瓦, 万千瓦, kW, MW, 兆瓦], weight: 6, values: [最大负荷]}
    - domain: 电量
      group: load
      units: [千瓦, 万千瓦, kW, MW, 兆瓦]
      weight: 1.3
      values: [负荷, 用电负荷, 最高负荷, 最小负荷]
    - domain: 电量
      group: load
      units: [千瓦, 万千瓦, kW, MW, 兆瓦]
      weight: 0.4
      values: [最低负荷, 峰值负荷, 最大需量, 峰谷差, 最大用电负荷, 供电负荷]
    - {domain: 台账, group: capacity, units: [kVA, KVA, 千伏安, MVA], weight: 12, values: [容量]}
    - domain: 台账
      group: capacity
      units: [kVA, KVA, 千伏安, MVA]
      values: [额定容量, 装机容量, 变电容量, 铭牌容量, 装见容量]
    - domain: 台账
      group: contract
      units: [kVA, KVA, 千伏安, MVA]
      values: [合同容量, 报装容量, 用电容量, 运行容量, 受电容量]
    - {domain: 台账, group: length, units: [公里, 千米, km, 米], weight: 10, values: [线路长度]}
    - domain: 台账
      group: length
      units: [公里, 千米, km, 米]
      weight: 0.7
      values: [电缆长度, 供电半径, 线路里程]
    - {domain: 台账, group: age, units: [年], weight: 10, values: [运行年限]}
    - {domain: 台账, group: age, units: [年], values: [投运年限, 使用年限, 运行时间, 服役年限, 运行年数, 投运时间]}
    - {domain: 台账, group: customers, units: [户, 万户], weight: 10, values: [用户数]}
    - domain: 台账
      group: customers
      units: [户, 万户]
      weight: 1.2
      values: [客户数, 营业户数, 用电户数]
    - domain: 台账
      group: rate
      units: ["%"]
      weight: 0.6
      values: [电缆化率, 绝缘化率, 智能表覆盖率, 采集覆盖率, 台账完整率]
    - {domain: 线损, group: rate, units: ["%"], weight: 22, values: [线损率]}
    - {domain: 线损, group: rate, units: ["%"], weight: 9, values: [线损]}
    - {domain: 线损, group: rate, units: ["%"], weight: 5, values: [同期线损率, 综合线损率]}
    - domain: 线损
      group: rate
      units: ["%"]
      weight: 0.6
      values: [理论线损率, 统计线损率, 同期线损, 分压线损率, 分线线损率, 日线损率, 网损率, 损耗率, 综合线损, 理论线损,
        管理线损, 技术线损, 损失率]
    - {domain: 线损, group: pass, units: ["%"], weight: 6, values: [线损合格率]}
    - domain: 线损
      group: pass
      units: ["%"]
      weight: 0.8
      values: [线损达标率, 同期线损合格率, 线损可算率, 线损可计算率]
    - domain: 线损
      group: amount
      units: [万千瓦时, 千瓦时, 亿千瓦时, 度, 万度, kWh, 万kWh]
      weight: 8
      values: [损失电量]
    - domain: 线损
      group: amount
      units: [万千瓦时, 千瓦时, 亿千瓦时, 度, 万度, kWh, 万kWh]
      weight: 1.5
      values: [线损电量, 损耗电量, 线损量]
    - {domain: 配变异常, group: rate, units: ["%"], weight: 14, values: [负载率]}
    - {domain: 配变异常, group: rate, units: ["%"], weight: 5, values: [不平衡度]}
    - {domain: 配变异常, group: rate, units: ["%"], weight: 3, values: [最大负载率, 三相不平衡度]}
    - domain: 配变异常
      group: rate
      units: ["%"]
      weight: 0.5
      values: [不平衡率, 三相不平衡率, 最高负载率, 峰值负载率, 电流不平衡度, 最大不平衡度, 电压合格率, 电压偏差,
        电压偏差率, 电压越限率, 负载系数]
    - {domain: 配变异常, group: duration, units: [小时, 个小时, 分钟, 天], weight: 8, values: [持续时长]}
    - domain: 配变异常
      group: duration
      units: [小时, 个小时, 分钟, 天]
      weight: 2
      values: [持续时间, 时长]
    - domain: 配变异常
      group: duration
      units: [小时, 个小时, 分钟, 天]
      weight: 0.4
      values: [持续天数, 越限时长]
    - domain: 电费
      group: revenue
      units: [元, 万元, 亿元, 块, 万]
      weight: 9
      values: [售电收入, 应收电费]
    - domain: 电费
      group: revenue
      units: [元, 万元, 亿元, 块, 万]
      weight: 3
      values: [实收电费, 电费收入]
    - domain: 电费
      group: revenue
      units: [元, 万元, 亿元, 块, 万]
      weight: 0.6
      values: [电费金额, 电费总额, 基本电费, 电度电费, 力调电费, 预收电费, 发行电费, 违约金, 退补电费, 应收金额,
        实收金额, 营业收入, 电费余额]
    - {domain: 电费, group: arrears, units: [元, 万元, 亿元, 块, 万], weight: 10, values: [欠费金额]}
    - domain: 电费
      group: arrears
      units: [元, 万元, 亿元, 块, 万]
      weight: 0.7
      values: [欠费额, 欠费总额, 欠费余额, 陈欠电费]
    - {domain: 电费, group: paid, units: [元, 万元, 亿元, 块, 万], weight: 5, values: [缴费金额]}
    - domain: 电费
      group: paid
      units: [元, 万元, 亿元, 块, 万]
      weight: 0.5
      values: [交费金额, 收费金额, 充值金额]
    - {domain: 电费, group: payments, units: [笔, 万笔], weight: 4, values: [缴费笔数]}
    - {domain: 电费, group: payments, units: [笔, 万笔], weight: 0.4, values: [交费笔数, 交易笔数]}
    - {domain: 电费, group: rate, units: ["%"], weight: 10, values: [电费回收率]}
    - {domain: 电费, group: rate, units: ["%"], weight: 2, values: [回收率]}
    - domain: 电费
      group: rate
      units: ["%"]
      weight: 0.5
      values: [欠费率, 电费结零率, 缴费率, 电费差错率]
    - {domain: 电费, group: price, units: [元/千瓦时, 元/度], weight: 6, values: [售电均价]}
    - {domain: 电费, group: price, units: [元/千瓦时, 元/度], weight: 2, values: [电价]}
    - domain: 电费
      group: price
      units: [元/千瓦时, 元/度]
      weight: 0.5
      values: [售电单价, 购电均价, 到户均价, 均价, 到户电价]
    - {domain: 客服, group: rate, units: ["%"], weight: 9, values: [满意率, 办结率, 回访率]}
    - domain: 客服
      group: rate
      units: ["%"]
      weight: 1.6
      values: [满意度, 客户满意率, 客户满意度, 回访满意率, 处理及时率, 按时办结率]
    - domain: 客服
      group: rate
      units: ["%"]
      weight: 0.5
      values: [及时率, 接单及时率, 派单及时率, 一次办结率, 一次解决率, 回访成功率, 退单率, 超时率, 接通率, 好评率,
        不满意率, 服务满意率, 到达及时率]
    - domain: 客服
      group: duration
      units: [小时, 个小时, 分钟, 天, 个工作日]
      weight: 10
      values: [处理时长]
    - domain: 客服
      group: duration
      units: [小时, 个小时, 分钟, 天, 个工作日]
      weight: 0.7
      values: [处理时间, 响应时长, 办理时长, 办结时长, 响应时间, 到达现场时长, 修复时长, 到场时间, 接单时长, 处理用时]
