"""Small solvable levels, made from a seed by playing backward from the solved state."""

import random

SIZE, FLOOR_CELLS, BOXES, STEPS = 10, 32, 4, 200
MOVES = (-SIZE, SIZE, -1, 1)
INSIDE = {y * SIZE + x for y in range(1, SIZE - 1) for x in range(1, SIZE - 1)}


def carve(dice: random.Random) -> set[int]:
    """The cells that a random walk visits, which are therefore connected."""
    cell = dice.choice(sorted(INSIDE))
    floor = {cell}
    while len(floor) < FLOOR_CELLS:
        if (step := cell + dice.choice(MOVES)) in INSIDE:
            cell = step
            floor.add(cell)
    return floor


def draw(floor: set[int], goals: set[int], boxes: set[int], player: int) -> str:
    def tile(cell: int) -> str:
        tiles = "$*" if cell in boxes else "@+" if cell == player else " ."
        return tiles[cell in goals] if cell in floor else "#"

    tiles = "".join(map(tile, range(SIZE * SIZE)))
    return "".join(tiles[at : at + SIZE] + "\n" for at in range(0, len(tiles), SIZE))


def four_box_level(dice: random.Random) -> str:
    while True:
        floor = carve(dice)
        player, *goals = dice.sample(sorted(floor), BOXES + 1)
        boxes = set(goals)
        for move in dice.choices(MOVES, k=STEPS):
            if player + move in floor and player + move not in boxes:
                if player - move in boxes:
                    boxes ^= {player - move, player}
                player += move
        if boxes != set(goals):
            return draw(floor, set(goals), boxes, player)


def four_box_levels(count: int, seed: int) -> str:
    dice = random.Random(seed)
    return "".join(f"; {n}\n{four_box_level(dice)}\n" for n in range(1, count + 1))
