"""The first screen: for each subject, a sentence and a chart of what the platforms cost."""
