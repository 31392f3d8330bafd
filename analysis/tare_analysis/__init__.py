"""Turns journals into tables, reports and verdicts. It imports only the model."""
