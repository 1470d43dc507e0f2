"""Programs, and the variables that they train."""


class Variable:
    """A named vector of weights.

    Args:
        name (str): Unique in its program.
        size (int): The number of weights.
        sparse (bool, optional): Whether it is stored on the servers only.
    """

    def __init__(self, name, size, sparse=False):
        self.name = name
        self.size = size
        self.sparse = sparse

    def __repr__(self):
        return f"Variable({self.name!r}, {self.size})"


class Program:
    def __init__(self):
        self._variables = {}

    def create_variable(self, name, size, sparse=False):
        variable = Variable(name, size, sparse)
        self._variables[name] = variable
        return variable

    def has_variable(self, name):
        return name in self._variables

    def list_variables(self):
        return list(self._variables.values())

    def clone(self):
        program = Program()
        for variable in self.list_variables():
            program.create_variable(variable.name, variable.size, variable.sparse)
        return program
