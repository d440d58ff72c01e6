"""Settings of the model hub's client, shared by everything that calls `from_pretrained`."""

import logging

# httpcore2 passes the connect timeout to epoll, which raises OverflowError above 2**31 ms (24 days).
MAX_TIMEOUT_SECONDS = 86_400


def configure_hub_client() -> None:
    """Cap the HF_HUB_*_TIMEOUT settings, and silence load reports, progress bars and the token notice."""
    from huggingface_hub import constants
    from transformers.utils import logging as transformers_logging

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_TIMEOUT_SECONDS)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, MAX_TIMEOUT_SECONDS)
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    # A filter rather than a level: this logger's retry messages explain why a download is waiting.
    logging.getLogger("huggingface_hub.utils._http").addFilter(_filter_token_notice)


def _filter_token_notice(record: logging.LogRecord) -> bool:
    return "unauthenticated requests" not in record.getMessage()
