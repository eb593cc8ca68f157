"""The main flows again, in Firefox. They are in one file, so that Firefox starts once."""

import pytest

from tests.app.web import test_elections, test_graphs, test_keeping, test_meetings, test_page


@pytest.fixture
def engine():
    return "firefox"


test_a_form = test_elections.test_a_google_form_gives_its_winner_a_why_and_downloads
test_the_keyboard = test_elections.test_the_keyboard_alone_reaches_a_why
test_a_choice = test_elections.test_an_ambiguous_file_offers_its_choice_and_a_recount_keeps_it
test_a_meeting = test_meetings.test_a_job_of_one_contest_leads_to_the_meeting_and_keeps_its_rules_to_itself
test_a_tree = test_graphs.test_a_table_gives_totals_pictures_clusters_a_bottleneck_and_its_rows
test_the_list = test_keeping.test_the_start_lists_results_and_deletes_every_count_of_an_upload
test_names = test_page.test_candidates_names_stay_text
