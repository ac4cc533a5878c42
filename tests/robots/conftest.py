import pytest

from cells import GREEN, RED, YELLOW, block, furniture, photographs


@pytest.fixture(scope="session")
def goods():
    """A box, a card 3 mm thick, and a box against the bin's wall."""
    return [
        block((0.08, 0.06, 0.05), (0.02, -0.06, 0), RED, 0.4),
        block((0.09, 0.07, 0.003), (-0.06, 0.07, 0), GREEN, 0.2),
        block((0.06, 0.1, 0.1), (-0.19, -0.05, 0), YELLOW),
    ]


@pytest.fixture(scope="session")
def empty():
    return photographs(furniture(), 4)


@pytest.fixture(scope="session")
def filled(goods):
    return photographs(goods + furniture(), seed=1)[0]
