"""Run a MapReduce job as Hadoop would, and see every pair."""
