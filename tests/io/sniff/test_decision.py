"""The choice among readings."""

from tallytree.io.sniff.decision import Proposal, in_doubt, question


def test_a_doubt_that_says_how_to_mend_the_file_offers_the_options_as_the_other_way():
    def refusal(unmended):
        proposal = Proposal({"skip_lines": [3]}, unmended=unmended)
        return str(question(in_doubt("the weight is empty; fill it in", proposal)))

    assert (
        refusal(True)
        == 'the weight is empty; fill it in, or else say how to read the file; set skip_lines to ["3"]'
    )
    assert refusal(False) == 'the weight is empty; fill it in; set skip_lines to ["3"]'
