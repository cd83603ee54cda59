"""The ways to read a job's input: Hadoop's InputFormats, and tables."""

from mrlab.inputs.binary_files import avro, sequence_file
from mrlab.inputs.small_files import combined, whole_files
from mrlab.inputs.sources import as_input, multiple
from mrlab.inputs.tables import table
from mrlab.inputs.text_files import json_lines, key_value, n_lines, text

__all__ = [
    "as_input",
    "avro",
    "combined",
    "json_lines",
    "key_value",
    "multiple",
    "n_lines",
    "sequence_file",
    "table",
    "text",
    "whole_files",
]
