"""Loads an XMI file in dkpro-cassis, prints what it holds as JSON, and saves it again in place."""

import json
import sys
from pathlib import Path

from cassis import load_cas_from_xmi, load_typesystem


def main(path: Path) -> None:
    cas = load_cas_from_xmi(path, typesystem=load_typesystem(path.with_name("TypeSystem.xml")))
    words = {entity.id: entity.get_covered_text() for entity in cas.select("tlink.Entity")}
    links = {link.id: [link.Governor.id, link.label, link.Dependent.id] for link in cas.select("tlink.Link")}
    print(json.dumps({"words": words, "links": links}))
    cas.to_xmi(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
