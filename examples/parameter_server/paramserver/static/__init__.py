"""Describe a model, and run it."""

from paramserver._core.executor import Executor
from paramserver._core.program import Program, Variable

__all__ = ["Executor", "Program", "Variable"]
