"""What differs for a job that counts all contests of its file."""

from collections.abc import Mapping
from typing import Any

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.meeting_options import parse_per_question, written_per_question


def with_written_rules(options: Mapping[str, Any]) -> dict[str, Any]:
    """`per_question` may be a dict, as for `rank_questions`. The service takes texts."""
    rules = options.get("per_question")
    is_nested = isinstance(rules, dict) and all(isinstance(own, dict) for own in rules.values())
    return (
        {**options, "per_question": written_per_question(options["per_question"])}
        if is_nested
        else {**options}
    )


def of_the_same_meeting(before: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """The options `given` for a recount. It counts all contests again, and reads each as `before`."""
    options = with_written_rules(given)
    if not (before.get("all_questions") and options.get("all_questions", not options.get("question"))):
        return options
    if (texts := options.get("per_question", [])) is not None:
        anew = parse_per_question(texts := [texts] if isinstance(texts, str) else list(texts))
        kept = {
            question: {
                option: value
                for option, value in own.items()
                if option in BallotOptions.model_fields and option not in anew.get(question, ())
            }
            for question, own in parse_per_question(before.get("per_question", ())).items()
        }
        options["per_question"] = [*written_per_question(kept), *texts]
    return options | {"all_questions": True}
