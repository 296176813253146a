"""Keeping the replies of other weights out of a run, where a model's name does not settle them."""

import logging
from functools import cached_property

from graphllm.core.errors import UserError
from graphllm.llm.base import Backend, WeightsId

log = logging.getLogger(__name__)


class WeightsCheck:
    """Sets the backend's `weights_id`, which is part of each request's key.

    The run begins with the id that its folder has, so a finished run asks the server nothing.

    Args:
        stored: the id under which the folder's replies were made.
    """

    def __init__(self, backend: Backend, stored: str | None) -> None:
        self._backend = backend
        self._is_vouched_for = backend.describes_weights or backend.settings.same_weights
        self._is_doubtful = self._is_confirmed = False
        backend.weights_id = stored

    @property
    def may_share(self) -> bool:
        """Whether other runs may take this one's replies, and this one theirs."""
        backend = self._backend
        is_told = backend.weights_id is not None and not self._is_doubtful
        is_known = backend.describes_weights or (is_told and not backend.settings.same_weights)
        return backend.shares_replies and is_known

    def confirm(self, has_replies: bool, only_finishes: bool) -> bool:
        """Call it before a request is sent. Returns whether the requests' keys have changed.

        Args:
            has_replies: whether the run's folder holds any.
            only_finishes: whether no new reply would be paired with a stored one, except on the
                few instances that were under way when the run stopped.
        """
        if self._is_vouched_for:
            return False
        before, now = self._backend.weights_id, self._now
        if self._is_confirmed or (now is not None and str(now) == before):
            return False
        is_other = now is not None and before is not None and now.differs_from(before)
        if is_other and has_replies:
            log.warning(
                f"{self._backend.settings.label} is not the model that wrote this folder's "
                "replies, so they are set aside and asked for again."
            )
        if is_other or not has_replies:
            self._is_confirmed = True
            self._backend.weights_id = None if now is None else str(now)
            return self._backend.weights_id != before
        if not only_finishes:
            raise UserError(
                f"Nothing shows that {self._backend.settings.label} is still the model that wrote "
                "this folder's replies, which new ones would be compared with; if it is, set "
                "llm.same_weights=true, or else start anew with another run_dir."
            )
        self._is_doubtful = True
        return False

    @cached_property
    def _now(self) -> WeightsId | None:
        return self._backend.identify()
