"""Printing what a search found."""

from shlex import quote

from graphllm.analysis.results import Results
from graphllm.cli.results import print_run
from graphllm.config.search import WINNER
from graphllm.report import search_tables
from graphllm.report.terminal import rows_table


def print_search(results: Results) -> None:
    """What the validation instances suggest, then the test, and last its verdict."""
    search, folder = results.search, results.runs[0].path
    assert search is not None
    print("", *search_tables.describe_effort(search), sep="\n")
    if effects := search_tables.effect_rows(search):
        print(f"\nEach level against its factor's mean, in points:\n\n{rows_table(effects)}")
    if front := search_tables.front_rows(search):
        print("\nThe front of accuracy against tokens. Selection inflates these estimates:")
        print(f"\n{rows_table(front)}")
    print(f"\n===== {WINNER}, on a validation instance =====\n{search['prompt']}")
    print_run(results, with_verdicts=False)
    print(f"\nWinner: {search_tables.describe_winner(search)}")
    print(f"To use it: encoder={WINNER} --config-dir {quote(str(folder / 'presets'))}")
    if verdict := search_tables.verdict_rows(search):
        print(f"\nOn the test split:\n\n{rows_table(verdict)}", flush=True)
