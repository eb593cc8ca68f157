"""A meeting's downloads."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa

from tallytree.elections.exports.ranking_csv import ranking_columns
from tallytree.elections.finished import Writer
from tallytree.elections.meetings.finished import FinishedMeeting
from tallytree.io.tables.csv_output import write_table_csv


def page(meeting: FinishedMeeting, name: str) -> Writer:
    from tallytree.elections.exports.html_report import meeting_page

    written = meeting_page(meeting.title, list(map(meeting.election, range(len(meeting)))))
    return lambda file: file.write(written)


def ranking_csv(meeting: FinishedMeeting, name: str) -> Writer:
    def tables() -> Iterator[pa.Table]:
        for contest, question in enumerate(meeting.agenda.questions):
            columns = ranking_columns(meeting.contest_report(contest))
            yield pa.table({"question": [question] * len(columns["place"]), **columns})

    return partial(write_table_csv, pa.concat_tables(tables(), promote_options="permissive"))
