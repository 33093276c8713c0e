"""A file as people save it gives the clean file's rows, or a message that names the cause."""

import csv
import datetime
import gzip
import io
import json
import random
import re
from contextlib import closing

import openpyxl
import pandas as pd
import pytest
from dbt_confidence.cli import _parser
from dbt_confidence.cli.files.columns import LIMITS
from dbt_confidence.cli.inputs import SCHEMA, load_inputs
from dbt_confidence.cli.job import make_job
from dbt_confidence.errors import Refusal
from dbt_confidence.warehouse import Warehouse
from harness import PUBLIC_DATA, needs_public_data

CLEAN = """\
id,risk,left,spend,plan,predicted_at
007,0.87,yes,1200.5,café,2026-03-14
NA,0.05,,,basic,2026-04-01
"""
ROWS = [
    ("007", 0.87, "yes", 1200.5, "café", datetime.datetime(2026, 3, 14)),
    ("NA", 0.05, None, None, "basic", datetime.datetime(2026, 4, 1)),
]
FLAGS = "--probability risk --outcome left --features spend plan"


def edited(*changes):
    text = CLEAN
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def dated(first, second):
    return edited("2026-03-14", first, "2026-04-01", second)


SAME = {
    "clean": CLEAN,
    "semicolons and decimal commas": edited(",", ";", ".", ",", "1200", "1.200"),
    "tabs": edited(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": edited("\n", "\r\n"),
    "mixed line ends": edited("14\n", "14\r\n"),
    "headers in other case, padded": edited(
        "risk,left", " RISK\t, Left ", "predicted_at", "Predicted At"
    ),
    "padded cells": edited(",", " , "),
    "NA cells": edited(",,,", ",NA,#N/A,"),
    "empty rows": edited("\n", "\n\n  \n,,,,,\n"),
    "a title": "The risk of leaving,,,,,\nExported today\n\n" + CLEAN,
    "percentages": edited("0.87", "87%", "0.05", "5 %"),
    "money": edited("1200.5", '"$1,200.50"'),
    "an index and a trailing comma": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "day first": dated("14/03/2026", "1/4/2026"),
    "month first, with a time": dated("3/14/26 0:00:00", "4/1/26 00:00"),
    "named months": dated("14-Mar-2026", "01-Apr-2026"),
    "a title of several lines": '"Risk\nMarch export\nDraft",\n' + CLEAN,
    "a title that is a column's name": "Risk\n" + CLEAN,
    "a header of two lines": edited("predicted_at", '"predicted\nat"'),
    "Excel's line for the separator": "sep=;\n" + edited(",", ";"),
    "a totals row": CLEAN + 'Total,0.92,,"1,200.5",,\n',
    "a short totals row": CLEAN + "Grand total:,0.92\n,,\n",
    "full-width digits": edited("0.87", "\uff10\uff0e\uff18\uff17", "007", "\uff10\uff10\uff17"),
    "no-break spaces": edited("1200.5", "1\xa0200.5", "basic", "basic\xa0"),
    "an accent apart from its letter": edited("é", "e\u0301"),
    "one date of another form": dated("2026-03-14", "1 April 2026"),
}
REFUSED = {
    "Windows text": (CLEAN.encode("cp1252"), "--encoding cp1252"),
    "UTF-16": (CLEAN.encode("utf-16"), "--encoding utf-16"),
    "unclear dates": (dated("03/04/2026", "01/04/2026"), "--date-format"),
    "unknown dates": (dated("46095", "46113"), "is no date it knows"),
    "both decimal marks": (edited("1200.5", '"1200,5"'), "both a decimal point"),
    "an unclear comma": (
        edited("1200.5", '"1,200"', "0.87", "1", "0.05", "0"),
        "decimals or thousands",
    ),
    "a word among numbers": (CLEAN + "8,1,,2,a,\n9,1,,lots,a,\n", "row 4 has `lots`"),
    "a row with too many cells": (edited("0.87", "0,87"), "Row 1 below the header has 7 cells"),
    "a row with too few": (CLEAN + "8,1\n", "Row 3 below the header has 2 cells"),
    "a row with a blank cell too many": (CLEAN + "8,0,5,,1,a,\n", "has 7 cells"),
    "an unclosed quote": (edited("café", '"café'), "is never closed"),
    "an unclosed quote that starts a row": (edited("NA,0", '"NA,0'), "is never closed"),
    "an unclear point": (
        edited(",", ";", "1200.5", "45.000", "0.87", "87%", "0.05", "5%"),
        "`45.000` in `spend` may set off decimals or thousands",
    ),
    "a column twice": (edited("predicted_at", "Risk"), "2 columns called `risk`"),
    "no such column": (edited("spend", "cost"), "no column `spend`. Its columns are: id, risk"),
    "no header": (edited("risk", "p"), "No header has a column `risk`"),
    "no rows": (CLEAN.splitlines()[0], "a header and no rows"),
    "nothing": ("", "It is empty"),
}


def load(path, content=None, flags=FLAGS, columns=None, database=":memory:"):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    job = make_job(_parser().parse_args(["run", str(path), "--out", "unused", *flags.split()]))
    columns = (
        columns
        or "prediction_id, probability::double, outcome, spend, plan, predicted_at::timestamp"
    )
    with closing(Warehouse(database, read_only=False)) as warehouse:
        load_inputs(warehouse, job)
        return [
            tuple(row.values())
            for row in warehouse.rows(f"select {columns} from {SCHEMA}.predictions")
        ]


@pytest.mark.parametrize("name", SAME)
def test_the_same_rows(tmp_path, name):
    assert load(tmp_path / "it's [1].csv", SAME[name]) == ROWS


@pytest.mark.parametrize("name", REFUSED)
def test_a_message_names_the_cause(tmp_path, name):
    content, message = REFUSED[name]
    with pytest.raises(Refusal, match=message):
        load(tmp_path / "a.csv", content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(tmp_path, encoding):
    assert (
        load(tmp_path / "a.csv", CLEAN.encode(encoding), f"{FLAGS} --encoding {encoding}") == ROWS
    )


def test_a_named_date_format(tmp_path):
    rows = load(
        tmp_path / "a.csv", dated("03/04/2026", "01/04/2026"), FLAGS + " --date-format %m/%d/%Y"
    )
    assert [row[-1].month for row in rows] == [3, 1]


def test_parquet_and_json_lines(tmp_path):
    rows = [dict(zip(CLEAN.split()[0].split(","), row, strict=True)) for row in ROWS]
    pd.DataFrame(rows).to_parquet(tmp_path / "a.parquet")
    assert load(tmp_path / "a.parquet") == ROWS
    lines = "\n".join(json.dumps(row, default=str) for row in rows)
    assert load(tmp_path / "a.jsonl", lines) == ROWS


def test_rows_without_ids_are_numbered_and_bad_values_stay_bad(tmp_path):
    rows = load(
        tmp_path / "a.csv",
        "risk\n0,5\n\n0.25x\n",
        "--probability risk",
        "prediction_id, try_cast(probability as double), probability is null",
    )
    assert rows == [("row-1", 0.5, False), ("row-2", None, False)]


def test_an_option_called_na_is_an_outcome(tmp_path):
    text = "NA,EU,region\n0.9,0.1,NA\n0.2,0.8,N/A\n"
    assert load(tmp_path / "a.csv", text, "--probability NA EU --outcome region", "outcome") == [
        ("NA",),
        (None,),
    ]


@pytest.mark.parametrize(
    ("rows", "flags", "outcome"),
    [
        ("EU,0.9,NA\nAPAC,0.9,EU", "--option-count 3", "NA"),
        ("EU,0.9,NA\nNA,0.9,EU", "--option-count 50", "NA"),
        ("EU,0.9,NA\nAPAC,0.9,EU", "--option-count 2", None),
        ("EU,0.9,NA\nAPAC,0.9,EU", "--option-count 50 --missing NA", None),
        ("EU,0.9,NA\nAPAC,0.9,EU", "--option-count 50 --missing", "NA"),
        ("EU,0.9,NA\nNA,NA,EU", "--option-count 1", None),
        ("EU,0.9,#N/A\nAPAC,0.9,EU", "--option-count 3", None),
    ],
)
def test_na_beside_a_top_pick(tmp_path, rows, flags, outcome):
    text = f"answer,probability,outcome\n{rows}"
    assert load(tmp_path / "a.csv", text, flags, "outcome")[0] == (outcome,)


def test_na_that_may_be_an_unlisted_option_gets_a_message(tmp_path):
    with pytest.raises(Refusal, match="`NA` may be missing, or one of the 50 options"):
        load(tmp_path / "a.csv", "answer,probability,outcome\nEU,0.9,NA", "--option-count 50")


@pytest.mark.parametrize(
    "answer",
    [{"options": ["EU", "NA"], "probabilities": [1, 0]}, {"probabilities": {"EU": 1, "NA": 0}}],
)
def test_na_among_listed_options(tmp_path, answer):
    row = answer | {"outcome": "NA"}
    assert load(tmp_path / "a.jsonl", json.dumps(row), "", "outcome") == [("NA",)]
    pd.DataFrame([row]).to_parquet(tmp_path / "a.parquet")
    assert load(tmp_path / "a.parquet", None, "", "outcome") == [("NA",)]


def test_labels_and_ids_stay_text(tmp_path):
    text = "rowid,id,answer,probability,outcome\n9,#1,4.1,0.9,4.10\n8,Total,B,0.9,4.1\n"
    assert load(
        tmp_path / "a.csv", text, "--option-count 12 --context rowid", "id, rowid, outcome"
    ) == [
        ("#1", "9", "4.10"),
        ("Total", "8", "4.1"),
    ]


def test_a_bad_value_of_a_number_feature_is_left_for_the_models(tmp_path):
    (tmp_path / "job.yml").write_text("settings: {features: {spend: {type: number}}}")
    text = 'probability,spend\n0.5,"1,250,000"\n0.5,lots\n0.5,1_0\n0.5,NA\n'
    columns = "try_cast(spend as double), spend is null"
    assert load(tmp_path / "a.csv", text, f"--config {tmp_path}/job.yml", columns) == [
        (1_250_000, False),
        (None, False),
        (None, False),
        (None, True),
    ]


@pytest.mark.parametrize(
    ("written", "passed_on"),
    [
        ("3/14/26 9:30 PM", "2026-03-14 9:30 PM"),
        ("14.03.2026, 21:30:05.25", "2026-03-14 21:30:05.25"),
        ("14/Mar/2026:13:55:36 -0700", "2026-03-14 13:55:36 -0700"),
        ("Sat, 14 Mar 2026 10:00:00 GMT", "2026-03-14 10:00:00 GMT"),
        ("2026/03/14T10:00:00+02:00", "2026-03-14 10:00:00+02:00"),
        ("2026-03-14 10:00:00 BST", "2026-03-14 10:00:00 BST"),
    ],
)
def test_the_time_of_day_and_its_zone_reach_the_models(tmp_path, written, passed_on):
    text = f"probability|predicted_at\n0.5|{written}"
    assert load(tmp_path / "a.csv", text, "", "predicted_at") == [(passed_on,)]


def test_gzip(tmp_path):
    packed = gzip.compress(CLEAN.encode())
    assert load(tmp_path / "a.csv.gz", packed) == ROWS
    assert load(tmp_path / "a.jsonl.GZ", gzip.compress(b'{"probability": 1}'), "", "_row") == [(1,)]
    with pytest.raises(Refusal, match="cannot be read"):
        load(tmp_path / "a.csv.gz", packed[:-12])


def test_json_keys_match_as_headers_do(tmp_path):
    text = '{"probability": 0.9, "Note": "a"}\n\n{"Probability": 1.5, "note": "b"}\n'
    assert load(tmp_path / "a.jsonl", text, "--context note --decimal ,", "probability, note") == [
        (0.9, "a"),
        (1.5, "b"),
    ]
    for line, message in [
        ('{"probability": 1, "note": 1, "NOTE": 2}', "2 columns called `note`"),
        ("[1, 2]", "must be a JSON object"),
        ('{"probability": ', "Malformed JSON"),
    ]:
        with pytest.raises(Refusal, match=message):
            load(tmp_path / "a.jsonl", text + line, "--context note")


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_workbook(tmp_path):
    path, header = tmp_path / "a.xlsx", CLEAN.split()[0].split(",")
    rows = [["March"], [], header, (7, *ROWS[0][1:]), [], ROWS[1], ["Total", 0.92]]
    book = save_workbook(path, notes=[["Read me"]], scores=rows)
    book["scores"]["A4"].number_format = "000"
    book.save(path)
    assert load(path) == ROWS

    save_workbook(path, march=[header, *ROWS], april=[header, ROWS[1]])
    assert load(path, flags=f"{FLAGS} --sheet april") == ROWS[1:]
    with pytest.raises(Refusal, match="--sheet: march, april"):
        load(path)
    save_workbook(path, scores=[header, ROWS[1], ["8", 0.5, None, "=2*3"]])
    with pytest.raises(Refusal, match="formula in D3 has no stored result"):
        load(path)
    with pytest.raises(Refusal, match=r"is no \.xlsx file"):
        load(path, CLEAN)


def test_what_is_left_out_is_said(tmp_path, capsys):
    load(tmp_path / "a.csv", f"Risks\nMarch\n\n{CLEAN}Total,0.92,,,,\n")
    assert re.search(
        r"2 rows of .*, leaving out 2 rows above the header and the totals row `Total \| 0.92`",
        capsys.readouterr().out,
    )


@pytest.mark.parametrize("seed", range(40))
def test_any_table_comes_back_as_written_or_is_refused(tmp_path, seed):
    chance = random.Random(seed)

    def text():
        pieces = [*"ab,;|\t\"'# \n\\é", '""', "\n\n", "1,5", "risk"]
        return "x" + "".join(chance.choices(pieces, k=chance.randrange(6))) + "y"

    names = ["id", "risk", "note", *(text() for _ in range(chance.randrange(3)))]
    chance.shuffle(names)
    rows = [
        dict.fromkeys(names, chance.choice(["", text()]))
        | {"id": f"{chance.choice(['', '#'])}{n}", "risk": n / 100, "note": text()}
        for n in range(chance.choice([1, 2, 5, 70]))
    ]
    file, ending = io.StringIO(), chance.choice(["\n", "\r\n"])
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
    writer = csv.writer(
        file, delimiter=chance.choice(",;\t|"), quoting=quoting, lineterminator=ending
    )
    writer.writerows(
        [text() for _ in range(chance.randrange(8))] for _ in range(chance.randrange(4))
    )
    writer.writerow(names)
    for row in rows:
        writer.writerows([[row[name] for name in names], *[[]] * chance.choice([0, 0, 0, 2])])

    def read(content):
        flags = "--probability risk --context note"
        return load(tmp_path / "a.csv", content, flags, "id, probability::double, note")

    expected = [(row["id"], row["risk"], row["note"]) for row in rows]
    assert read(file.getvalue().removesuffix(chance.choice(["", ending]))) == expected
    with pytest.raises(Refusal):
        read(file.getvalue() + chance.choice(['"open\n', "short\n"]))


def test_default_ids_never_pass_from_one_row_to_another(tmp_path):
    def ids(rows):
        text, database = f"customer,probability,outcome\n{rows}", tmp_path / "a.duckdb"
        return [x for [x] in load(tmp_path / "a.csv", text, "", "prediction_id", database)]

    assert ids("c1,0.9,\nc2,0.1,") == ["row-1", "row-2"]
    assert ids("c3,0.9,\nc4,0.1,") == ["row-1-2", "row-2-2"]
    assert ids("c1,0.9,yes\nc5,0.1,\nc5,0.1,") == ["row-1", "row-2-3", "row-3"]


def forecasts(outcome_of):
    """Thirty daily forecasts of each of 36 races, with columns that are no entity."""
    chance = random.Random(0)
    rows = []
    for race in range(36):
        for day in range(30):
            won = outcome_of(chance, race)
            verdict, reason = ("won", "") if won else ("lost", f"reason {day}")
            rows.append(f"{race}-{day},race {race},{day},{verdict},{reason},0.9,{int(won)}")
    return "\n".join(["id,Race,day,verdict,reason,probability,outcome", *rows])


def test_outcomes_that_repeat_by_a_column_need_an_entity(tmp_path):
    def rows(text, flags):
        return len(load(tmp_path / "a.csv", text, flags, "_row"))

    text = forecasts(lambda chance, race: race > 1)
    with pytest.raises(Refusal, match=r"repeat by `Race`.* 36 values.* --entity 'Race'"):
        rows(text, "--target-accuracy 0.99")
    for flags in ["", "--target-accuracy 0.99 --entity race", "--target-recall 0.9 --independent"]:
        assert rows(text, flags) == 1080
    for share in (0.5, 0.9, 0.99):
        text = forecasts(lambda chance, race, share=share: chance.random() < share)
        assert rows(text, "--target-accuracy 0.99") == 1080


def test_too_many_features_are_refused_before_any_file_is_read(tmp_path):
    names = " ".join(f"f{n}" for n in range(LIMITS["features"] + 1))
    with pytest.raises(Refusal, match=f"the limit is {LIMITS['features']}"):
        load(tmp_path / "absent.csv", None, f"--features {names}")


@needs_public_data
@pytest.mark.parametrize(
    ("file", "mark", "flags", "columns", "expected"),
    [
        (
            "students/students.csv",
            ";",
            "--features Marital_status Daytime/evening_attendance Mother's_occupation",
            'count(*), sum("Daytime/evening_attendance")',
            (4424, 3941),
        ),
        (
            "telco/Telco-Customer-Churn.csv",
            ",",
            "--id customerID --outcome Churn --features TotalCharges Contract",
            "count(distinct prediction_id), count(TotalCharges + 1)",
            (7043, 7032),
        ),
    ],
)
def test_public_files_load_as_they_are(tmp_path, file, mark, flags, columns, expected):
    header, *lines = (PUBLIC_DATA / file).read_text().splitlines()
    text = "\r\n".join([f"{header}{mark}risk", *(f"{line}{mark}0.5" for line in lines)])
    assert load(tmp_path / "a.csv", text, f"--probability risk {flags}", columns) == [expected]
