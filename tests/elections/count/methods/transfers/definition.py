"""The two counts as their rules read, ballot by ballot. An election is a list of (count, preferences)."""

from fractions import Fraction


def tied_for(extreme, among, stages):
    """Those whom neither this stage nor the earlier ones, latest first, tell apart."""
    for votes in reversed(stages):
        among = [name for name in among if votes[name] == extreme(votes[other] for other in among)]
    return among


def scottish(election, names, seats):
    """For each way out of the lots: the elected, and each stage's votes."""
    quota = sum(count for count, order in election if order) // (seats + 1) + 1

    def passed_on(papers, giver, continuing, share):
        for count, value, order in papers:
            if order[:1] == [giver]:
                value = Fraction(int(value * share * 10**5), 10**5)
                order = [name for name in order if name in continuing]
            yield count, value, order

    def ways(papers, continuing, elected, spent, stages):
        votes = {
            name: sum(count * value for count, value, order in papers if order[:1] == [name])
            for name in names
        }
        votes |= dict.fromkeys(spent, quota)
        stages = [*stages, votes]
        elected = elected | {name for name in continuing if votes[name] >= quota}
        continuing = continuing - elected
        if len(elected) == seats or len(elected | continuing) == seats:
            yield (elected if len(elected) == seats else elected | continuing), stages
        elif over := [name for name in elected if votes[name] > quota]:
            for giver in tied_for(max, over, stages):
                moved = passed_on(papers, giver, continuing, Fraction(votes[giver] - quota) / votes[giver])
                yield from ways(list(moved), continuing, elected, spent | {giver}, stages)
        else:
            for out in tied_for(min, continuing, stages):
                left = continuing - {out}
                yield from ways(list(passed_on(papers, out, left, 1)), left, elected, spent, stages)

    return ways([(count, 1, order) for count, order in election], set(names), set(), set(), [])


def meek_votes(election, keeps):
    votes = dict.fromkeys(keeps, 0.0)
    for left, order in election:
        for name in order:
            votes[name] += left * keeps[name]
            left *= 1 - keeps[name]
    return votes


def meek(election, names, seats):
    """The elected, where each surplus is passed on in full before anyone is excluded. None after a tie."""
    keeps, elected = dict.fromkeys(names, 1.0), set()
    while len(elected) < seats < sum(map(bool, keeps.values())):
        votes = meek_votes(election, keeps)
        quota = sum(votes.values()) / (seats + 1) + 1e-6
        elected |= {name for name in names if votes[name] >= quota}
        if sum(votes[name] - quota for name in elected) > 1e-7:
            keeps |= {name: keeps[name] * quota / votes[name] for name in elected}
        elif len(elected) < seats:
            last, following, *_ = sorted((name for name in names if keeps[name]), key=votes.get)
            if votes[following] - votes[last] < 1e-4:
                return None
            keeps[last] = 0
    return elected if len(elected) == seats else {name for name in names if keeps[name]}
