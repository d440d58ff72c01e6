"""`aug models`: listing, restoring and removing exported models."""

from collections.abc import Sequence

from ..schemas.errors import InputError
from .history import ModelHistory, ModelSummary
from .work_directory import WorkDirectory


def list_models(work: WorkDirectory) -> list[ModelSummary]:
    """Return the exported models, oldest first."""
    history = _open_history(work)
    return [history.summarize_model(model_id) for model_id in history.list_ids()]


def restore_model(work: WorkDirectory, id_prefix: str) -> str:
    """Make a stored model the current one, and return its id."""
    from .reporting import update_report  # Slow to import, and listing does not need it.

    history = _open_history(work)
    with work.acquire_lock():
        model_id = history.resolve_id(id_prefix)
        history.activate_model(model_id)
        update_report(work)
    return model_id


def remove_models(work: WorkDirectory, id_prefixes: Sequence[str]) -> list[str]:
    """Delete stored models, and return their ids. Nothing is deleted if one is unknown or current."""
    history = _open_history(work)
    with work.acquire_lock():
        model_ids = list(dict.fromkeys(map(history.resolve_id, id_prefixes)))
        if history.current_id in model_ids:
            raise InputError(
                f"{history.current_id} is the current model. Restore another one first.", work.root
            )
        for model_id in model_ids:
            history.remove_model(model_id)
    return model_ids


def _open_history(work: WorkDirectory) -> ModelHistory:
    history = ModelHistory(work)
    if not history.list_ids():
        raise InputError("no model was exported here. Check -w, or train one with `aug run`.", work.root)
    return history
