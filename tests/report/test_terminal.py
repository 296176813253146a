import re

import pytest
from rich.cells import cell_len

from graphllm import load_results
from graphllm.report.names import display_name
from graphllm.report.sentences.closing import closing_sentence
from graphllm.report.task_text import task_text
from graphllm.report.terminal import WIDTH, Column, fitted_table
from tests.support.folders import instance_row, record_row, simple_run, write_run

RULE = re.compile(r"^-+(  -+)+$", re.MULTILINE)


def section_of(right, count=40, **report):
    simple_run("all", right, count=count)
    [section] = load_results("all", **report).sections
    return section


@pytest.fixture
def report(cli, monkeypatch):
    for slow in ("write_plots", "write_page"):
        monkeypatch.setattr(f"graphllm.report.report_files.{slow}", lambda *_, **__: None)
    return lambda *more: cli("command=report", "report.runs=all", "run_dir=out", *more).out


def test_a_task_has_one_table_and_a_closing_sentence():
    text = task_text(section_of({"a": 20, "b": 36, "c": 22, "d": 2}))
    table, closing = text.split("\n\n")
    assert [re.split(" {2,}", line)[:5] for line in table.splitlines()[2:4]] == [
        ["a", "40", "50.0", "35.2 to 64.8", "reference"],
        ["b", "40", "90.0", "76.9 to 96.0", "+40.0 (+22.2 to +57.8)"],
    ]
    assert " ".join(closing.split()) == (
        "Against a in accuracy, b (+40.0 points) is better, d (-45.0 points) is worse, and c shows "
        "no clear difference."
    )


@pytest.mark.parametrize(
    ("right", "count", "metric", "sentence"),
    [
        ({"a": 10, "b": 30}, 40, "mae", r"Against a in MAE, b \(-0.50\) is better\."),
        ({"a": 10}, 40, "accuracy", r"The accuracy of a is 25.0%, with nothing to compare.*"),
        ({"a": 10, "b": 11}, 40, "accuracy", r".* b shows no clear difference; about \d+ more .*"),
        ({"a": 1, "b": 4}, 4, "accuracy", r".*; there are too few independent instances to .*"),
        (
            {"a": 0, "b": 20, "c": 40, "d": 30, "e": 36, "f": 22},
            40,
            "accuracy",
            r".*, c \(\+100.0 points\), e \(\+90.0 points\), d .* and 2 more are better\.",
        ),
    ],
)
def test_closing_sentences(right, count, metric, sentence):
    assert re.fullmatch(sentence, closing_sentence(section_of(right, count, metric=metric)))


def test_a_closing_sentence_can_use_display_names():
    sentence = closing_sentence(section_of({"tlg_a": 10, "cl_owl": 30}), display_name)
    assert sentence == "Against TLG-A in accuracy, CL-OWL (+50.0 points) is better."


def test_columns_give_way_by_priority_and_the_rest_continue_below():
    labels, wide = [Column("arm", ["a"], is_text=True)], ["x" * 30]
    columns = [Column(f"c{n}", wide, priority=priority) for n, priority in enumerate([1, 0, None])]
    one = fitted_table(labels, columns, [Column("more", wide)])
    assert re.findall(r"c\d|more", one) == ["c0", "c2", "more"]
    assert len(RULE.findall(one)) == 1

    several = fitted_table(labels, columns, [Column(f"m{n}", wide) for n in range(4)])
    assert re.findall(r"[cm]\d", several) == ["c0", "c1", "c2", "m0", "m1", "m2", "m3"]
    assert len(RULE.findall(several)) == several.count("\na ") == 3


def test_forty_tasks_give_forty_tables_and_a_summary_that_fits(report):
    instances = [
        instance_row(number, prefix=f"{task}-", task=f"task_{task}")
        for task in range(40)
        for number in range(6)
    ]
    records = [record_row(one, arm, arm == "b") for arm in "ab" for one in instances]
    write_run("all", instances, records)

    tasks, summary = report().split("\nSummary\n")

    assert len(RULE.findall(tasks)) == tasks.count("b (+100.0 points) is better.") == 40
    assert len(RULE.findall(summary)) == 1
    assert re.findall(r"(task_\d+) +0.0 +100.0\+", summary) == [f"task_{n}" for n in range(40)]
    assert max(map(len, (tasks + summary).splitlines())) <= WIDTH


@pytest.mark.parametrize("layout", [[], ["report.rows=size", "report.columns=[model,arm]"]])
def test_long_names_and_many_arms_keep_within_the_width(report, layout):
    names = ["図" * 70, "word " * 30, "x" * 150, "\x1b[2J\nbell\a", *map(str, range(10))]
    right = {name: number % 9 for number, name in enumerate(names)}
    simple_run("all/1", right, "a-model-" * 12, count=8)
    simple_run("all/2", dict.fromkeys(names[:3], 8), "other", count=7)

    out = report(*layout, "report.metric=[accuracy,macro_f1,mae]", "report.order=[nothing]")

    assert max(map(cell_len, out.splitlines())) <= WIDTH
    assert out.count("図") >= 140
    assert out.replace("\n", "").isprintable()
    assert "report.order has nothing, which is no row or column" in out
