"""Prints random graphs as anaforatools sees them, one a line: links|number of distinct links|closure."""

import random
from collections.abc import Iterable

from anafora.evaluate import TemporalClosureScores  # type: ignore[import-untyped]

Annotation = tuple[tuple[int, int], str, tuple[str, str]]


def spell(links: Iterable[Annotation]) -> str:
    triples = sorted((source, name, target) for (source, target), _, (_, name) in links)
    return ",".join(f"{source} {name} {target}" for source, name, target in triples)


def main() -> None:
    draw = random.Random(6)
    scores = TemporalClosureScores()
    names = sorted(scores._interval_to_point)
    for _ in range(2000):
        size = draw.randint(1, 12)
        links = {
            ((draw.randrange(size), draw.randrange(size)), "TLINK", ("Type", draw.choice(names)))
            for _ in range(draw.randint(1, 9))
        }
        distinct = len(scores._remove_duplicate_relations(links))
        print(spell(links), distinct, spell(scores._closure(links)), sep="|")


if __name__ == "__main__":
    main()
