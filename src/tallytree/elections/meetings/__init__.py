"""Every contest of one file, as one job: a form's questions, a platform's polls or a search's queries."""
