"""Batch files: a run whose model answers elsewhere, one round of turns at a time."""

import logging
from pathlib import Path

from graphllm.core.errors import UserError
from graphllm.hashing import digest
from graphllm.llm.api import OpenAIModel
from graphllm.llm.batch_replies import find_files, read_lines
from graphllm.llm.batch_requests import write_requests
from graphllm.run.evaluation import Evaluation, Publish
from graphllm.run.reply_files import ReplyFiles, request_of
from graphllm.run.session import Session
from graphllm.store.imported import read_imported, write_imported
from graphllm.store.records import Record

log = logging.getLogger(__name__)

_LOCAL_MODEL = "graphllm.llm.local.LocalModel"


def export_requests(session: Session, publish: Publish) -> tuple[int, list[Path]]:
    """Returns the number of requests and their files. `publish` gets the results so far, if any."""
    model, evaluation = _api_model(session), Evaluation(session)
    with evaluation.writing():
        # Another job may have stored replies since the episodes were played.
        evaluation.runner.take(evaluation.episodes, lambda call: None)
        tag, calls = _run_tag(session), evaluation.runner.next_requests(evaluation.episodes)
        if left := _num_pending(evaluation) - len(calls):
            log.warning(
                f"{left:,} more requests could pass llm.max_cost; export again after the import, "
                "or raise that limit."
            )
        bodies = ((f"{tag}-{call.key}", model.body_of(call.request)) for call in calls)
        files = write_requests(session.folder.path, bodies)
        _settle(session, evaluation)
        evaluation.publish(publish)
    return len(calls), files


def import_replies(session: Session, publish: Publish) -> int:
    """Store and grade the replies in the files of `replies`. Returns how many are still pending.

    The good lines are stored before a bad one is refused.
    """
    names, folder = session.experiment.settings.reply_files, session.folder
    files = ReplyFiles(find_files(names), _api_model(session), _run_tag(session))
    evaluation = Evaluation(session)
    files.refuse_unrelated({call.key for one in evaluation.episodes for call in one.calls})
    with evaluation.writing():
        before = read_imported(folder.path)
        new = {key for key in files.requests if session.known_reply(key) is None}
        # First, so that a kill leaves no reply that cannot be undone.
        write_imported(folder.path, before | new)
        evaluation.runner.take(evaluation.episodes, files.reply_to)
        write_imported(folder.path, before | files.taken)
        _settle(session, evaluation)
        files.report({call.key: call.reply for one in evaluation.episodes for call in one.calls})
        with folder.tracking(session.experiment.settings.wandb) as tracker:
            evaluation.publish(publish, tracker)
    files.refuse_bad_lines()
    return _num_pending(evaluation)


def withdraw_replies(session: Session) -> tuple[int, Path]:
    """Undo every import, or remove the replies to the requests that `replies` answers.

    Returns how many records and turns were taken out, and the file that now has the records.
    """
    folder, files = session.folder, find_files(session.experiment.settings.reply_files)
    _api_model(session)
    if not folder.stored_config():
        raise UserError(f"{folder.path} holds no run; repeat the settings of the import.")
    with folder.locked():
        imported = read_imported(folder.path)
        requests = set(map(request_of, read_lines(files))) if files else imported
        aside = folder.path / "unimported.jsonl"
        for request in requests:
            session.shared_cache.remove(request)
        # The other turns of those episodes were paid for, and stay.
        for request, reply in folder.records.replies_beside(requests).items():
            folder.turns.add(request, reply)
        count = folder.turns.remove(requests.__contains__)
        if not (count := count + folder.records.withdraw(requests, aside)):
            raise UserError(
                f"{folder.path} holds no such imported reply; name the files that were imported, "
                "as in replies=FILE."
            )
        folder.discard_metrics()
        write_imported(folder.path, imported - requests)
    return count, aside


def _api_model(session: Session) -> OpenAIModel:
    """The backend. Only an API model has request bodies and reads chat completions."""
    settings = session.experiment.settings
    llm = settings.llm
    # Making a local model's backend would start its download.
    if llm.target != _LOCAL_MODEL and isinstance(session.backend, OpenAIModel):
        return session.backend
    overrides = f"llm=server llm.model={llm.model}"
    if llm.thinking is not None:
        overrides += f" llm.thinking={str(llm.thinking).lower()}"
    if llm.decoding == "score":
        overrides += " llm.decoding=generate"
    raise UserError(
        f"command={settings.command} is for the requests of a chat API, and {llm.label} is set "
        f"to run in this process; use {overrides}, which needs no running server."
    )


def _run_tag(session: Session) -> str:
    """A `custom_id` is this tag, a hyphen and the request's hash.

    The hash alone matches a reply to its request. The tag explains a reply that matches none.
    """
    return digest(session.folder.identity, session.experiment.settings.shard.model_dump())[:8]


def _num_pending(evaluation: Evaluation) -> int:
    return len({call.key for episode in evaluation.episodes for call in episode.unanswered})


def _settle(session: Session, evaluation: Evaluation) -> None:
    """Make the records independent of the order in which their replies were imported."""
    # An engine's refusal of a long prompt holds until an import brings an answer.
    if refusals := session.folder.records.too_long_replies():
        evaluation.runner.take(evaluation.episodes, lambda call: refusals.get(call.key))
    instances = session.experiment.workload.all_instances()
    arm_ranks = {name: rank for rank, name in enumerate(evaluation.arms)}
    ranks = {instance.id: rank for rank, instance in enumerate(instances)}

    def place(record: Record) -> tuple[int, int, int]:
        return arm_ranks.get(record.arm, -1), ranks.get(record.instance, -1), record.repeat

    session.folder.records.sort(place)
