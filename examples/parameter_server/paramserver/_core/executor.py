"""Runs programs."""


class Executor:
    def __init__(self, learning_rate=0.1):
        self.learning_rate = learning_rate

    def run(self, program, weights, target=1.0):
        """Compute the step that takes each weight towards the target.

        Args:
            program (Program): Says which variables are trained.
            weights (dict[str, list[float]]): The current weights, by name.
            target (float, optional): The value to learn.

        Returns:
            dict[str, list[float]]: The change to each weight.
        """
        return {
            variable.name: [
                self.learning_rate * (target - weight)
                for weight in weights[variable.name]
            ]
            for variable in program.list_variables()
        }
