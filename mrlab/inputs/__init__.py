"""The ways to read a job's input: Hadoop's InputFormats, and tables."""

from mrlab.inputs.sources import as_input, multiple
from mrlab.inputs.text_files import text

__all__ = ["as_input", "multiple", "text"]
