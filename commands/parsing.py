"""Checks that keep any option from being ignored in silence."""

import logging
from collections import Counter
from typing import Any

from typer.core import TyperCommand, TyperOption

from ..schemas.errors import InputError

log = logging.getLogger(__name__)


class StrictCommand(TyperCommand):
    """Rejects a single-valued option that is given twice, of which Typer would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, occurrences = self.make_parser(ctx).parse_args(list(args))
        for parameter, count in Counter(occurrences).items():
            if (
                count > 1
                and isinstance(parameter, TyperOption)
                and not (parameter.multiple or parameter.is_flag)
            ):
                raise InputError(
                    f"{'/'.join(parameter.opts)} is given {count} times, and takes one value. Give it once."
                )
        return super().parse_args(ctx, args)


def warn_unused(option: str, is_given: bool, reason: str) -> None:
    """For an option that the others make pointless, where the result is still what the user expects."""
    if is_given:
        log.warning("Warning: %s is not used %s.", option, reason)
