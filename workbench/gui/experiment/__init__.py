"""The Experiment menu, its window and the training dialog."""

from workbench.gui.experiment.menu import add_experiment_menu

__all__ = ["add_experiment_menu"]
