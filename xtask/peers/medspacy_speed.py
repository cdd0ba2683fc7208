"""The medspaCy side of `cargo xtask bench notes`: prints its words a CPU second on the texts that come as JSON.

It runs rules alone: sentences, five terms, ConText and sections. Loading them is not timed.
"""

import json
import sys
import time

import medspacy
from loguru import logger
from medspacy.ner import TargetRule

TERMS = ["biopsy", "cancer", "fever", "pain", "warfarin"]


def main() -> None:
    texts: list[str] = json.load(sys.stdin.buffer)
    # The sentence splitter otherwise logs every token, which would be most of the time.
    logger.remove()
    pipeline = medspacy.load()
    pipeline.add_pipe("medspacy_sectionizer")
    pipeline.get_pipe("medspacy_target_matcher").add([TargetRule(term, "EVENT") for term in TERMS])

    began = time.process_time()
    for _ in pipeline.pipe(texts):
        pass
    print(sum(len(text.split()) for text in texts) / (time.process_time() - began))


if __name__ == "__main__":
    main()
