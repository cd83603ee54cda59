"""Hadoop's file formats, as bytes: codecs, SequenceFile, Avro, and a job's output folder."""
