"""Optimizers, schedules, moving averages, and the harnesses that run training."""
