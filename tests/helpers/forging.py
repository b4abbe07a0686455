"""Tables and proofs that are altered with their checksums kept right, and the checker's verdict."""

import zlib

import numpy as np
import pyarrow.parquet as pq
import pytest
from running import CASES

import check_proof
from holdline_cli._store.places import open_file
from holdline_cli._store.proof import write_proof

TABLE, PROOF = CASES / "format-1" / "3x3-normal.parquet", CASES / "format-1" / "4x4-proof.parquet"
NONSENSE = ["null", "true", "-3", "1.5", '"x"', "{}", "[]", "[[]]", "[null]", "{", "[" * 5000]


def facts_of(file):
    metadata = pq.read_metadata(file).metadata
    return {name.decode().removeprefix("holdline."): metadata[name].decode() for name in metadata}


def edited(source, target, **changes):
    """A copy with other metadata and the right checksum for it. None removes a key."""
    facts = facts_of(source) | changes | {"checksum": None}
    facts = {name: text for name, text in sorted(facts.items()) if text is not None}
    facts["checksum"] = str(zlib.crc32("".join(f"{n}={t}\n" for n, t in facts.items()).encode()))
    metadata = {f"holdline.{name}": text for name, text in facts.items()}
    pq.write_table(pq.read_table(source).replace_schema_metadata(metadata), target)
    return target


def strategy_of(path):
    return np.column_stack([column.to_numpy() for column in pq.read_table(path).columns])


def forged(source, target, strategy=None, claims=None):
    """A copy with right checksums, but other rows or claims."""
    original = open_file(source)
    strategy = strategy_of(source) if strategy is None else strategy
    write_proof(target, original.variant, original.claims if claims is None else claims, strategy)
    return target


def check(path):
    return check_proof.check(path, lambda work, batches, _: map(work, batches))


def refusal(path):
    with pytest.raises(check_proof.RefusedError) as caught:
        check(path)
    return str(caught.value)
