import pytest
import torch
from transformers import AlbertConfig, AlbertModel, BertTokenizer

from augnlu.schemas.example import Example
from augnlu.schemas.infer import infer_schema

SHOP_SEEDS = {  # Model-written.
    "shipping": "什么时候发货 我的快递到哪了 查一下物流 几天能送到 怎么还没发货 发什么快递",
    "return": "我要退货 怎么申请退款 不想要了能退吗 退款多久到账 可以换货吗",
    "invoice": "怎么开发票 我要发票 能开专票吗 发票抬头写错了",
    "agent": "转人工 找客服 我要投诉",
    "greet": "你好 在吗",
}


@pytest.fixture(scope="session")
def shop_schema():
    pairs = [(text, intent) for intent, texts in SHOP_SEEDS.items() for text in texts.split()]
    return infer_schema([Example(text=text, intent=intent, slots=()) for text, intent in pairs])


@pytest.fixture
def save_english_albert(tmp_path):
    """Return a function that saves a tiny random ALBERT with English word pieces, and returns its path."""

    def save_encoder(words, embedding_size, hidden_size):
        tokens = f"[PAD] [UNK] [CLS] [SEP] [MASK] {words}".split() + [f"word{index}" for index in range(100)]
        config = AlbertConfig(
            vocab_size=len(tokens),
            embedding_size=embedding_size,
            hidden_size=hidden_size,
            intermediate_size=hidden_size,
            num_hidden_layers=2,
            num_attention_heads=2,
        )
        directory = tmp_path / "albert"
        torch.manual_seed(0)
        AlbertModel(config).save_pretrained(directory)
        BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(directory)
        return str(directory)

    return save_encoder
