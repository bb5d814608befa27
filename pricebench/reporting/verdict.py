"""A study's conclusions, in a few sentences."""

from collections import Counter, defaultdict

from pricebench.analysis.findings import Findings
from pricebench.analysis.study import Point
from pricebench.reporting.wording import counted, listed, number, percent, settings

MAX_TOLD_POINTS = 3


def conclusions(findings: Findings) -> list[str]:
    points = findings.study.points
    if not points:
        return ["No replication is finished, so there is nothing to compare."]
    if len(points) <= MAX_TOLD_POINTS:
        sentences = [_at_point(point, findings) for point in points]
    else:
        sentences = [_tally(findings)]
    if ranking := findings.ranking:
        first = ranking[0]
        sentences.append(
            f"Across {first['environments']:,} environments, {first['algorithm']} has the lowest "
            f"normalised regret, {first['normalised_regret']:.2f}."
        )
    return sentences


def _at_point(point: Point, findings: Findings) -> str:
    best, *others = point.ranked
    place = f"With {settings(point.values)}: " if point.values else ""
    text = f"{place}{best.label} has {'the lowest mean regret,' if others else 'a mean regret of'} "
    text += number(best.regret.mean)
    if best.share_of_optimal is not None:
        text += f", and earns {percent(best.share_of_optimal)} of the optimum"
    rivals = defaultdict(list)
    for entry in others:
        rivals[findings.against_best[entry].verdict].append(entry.label)
    phrases = {
        "not distinguishable": "It is not distinguishable from {}.",
        "worse": "It beats {}.",
        "better": "On the replications that both finished, it loses to {}.",
        "too few replications": "There are too few replications to compare it with {}.",
    }
    told = [phrase.format(listed(rivals[key])) for key, phrase in phrases.items() if rivals[key]]
    return " ".join([f"{text}.", *told])


def _tally(findings: Findings) -> str:
    points = findings.study.points
    contests = [point.ranked for point in points if len(point.entries) > 1]
    if not contests:
        best, *_, worst = sorted(findings.study.entries, key=lambda entry: entry.regret.mean)
        return (
            f"Over {len(points):,} points, mean regret runs from {number(best.regret.mean)} "
            f"(with {settings(best.values, best.label)}) to {number(worst.regret.mean)}."
        )
    wins = Counter(ranked[0].label for ranked in contests)
    clear = sum(
        all(findings.against_best[entry].verdict == "worse" for entry in ranked[1:])
        for ranked in contests
    )
    leaders = listed([f"{label} at {count:,}" for label, count in wins.most_common()])
    text = f"Of {counted(len(contests), 'point')}, the lowest mean regret goes to {leaders}. "
    if clear == len(contests):
        return f"{text}At every one the leader beats all others."
    return f"{text}At {len(contests) - clear:,} the leader is not distinguishable from a rival."
