"""The timeline as a Parquet file."""

import json
from pathlib import Path

from seqfer.results.data import ResultData
from seqfer.support.errors import missing_extra

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise missing_extra("Parquet", "parquet") from None


def write(result: ResultData, path: Path) -> None:
    # A column of nothing but unknowns stays text, so that the files of a batch can be read as one table.
    texts = [name for name, kind in result.timeline.dtypes.items() if kind == "object"]
    table = pa.Table.from_pandas(result.timeline.astype(dict.fromkeys(texts, "string")), preserve_index=False)
    with path.open("wb") as file:
        pq.write_table(table.replace_schema_metadata({**table.schema.metadata, "seqfer": json.dumps(result.run)}), file)
