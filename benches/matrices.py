"""Reads a kill matrix and finds its minimum suite with HiGHS or CP-SAT, for matrices.rs."""

import csv
import json
import sys
import time
from collections import defaultdict
from xml.etree import ElementTree

SECONDS = 60.0
tool, path = sys.argv[1:]


def read() -> tuple[list[int], list[list[int]]]:
    """Each test's cost, and the killers of each killed mutant."""
    costs: dict[str, int] = {}
    killers: dict[str | int, list[str]] = defaultdict(list)
    lists: list[list[str]]
    with open(path, encoding="utf-8", newline="") as file:
        if path.endswith(".json"):
            sources = json.load(file)["files"].values()
            lists = [mutant.get("killedBy") for source in sources for mutant in source["mutants"]]
        elif path.endswith(".xml"):
            texts = (one.findtext("killingTests") or one.findtext("killingTest") for one in ElementTree.parse(file).getroot())
            lists = [text.strip().split("|") for text in texts if text]
        else:
            rows = csv.reader(file)
            header = next(rows)
            for test, *cells in rows:
                if header[1] == "MutantNo":
                    killers[cells[0]].append(test)
                    continue
                costs[test] = int(cells.pop(0)) if header[1] == "cost" else 1
                for mutant in [mutant for mutant, cell in enumerate(cells) if cell == "1"]:
                    killers[mutant].append(test)
            lists = list(killers.values())
    numbers: dict[str, int] = {}
    needs = [[numbers.setdefault(test, len(numbers)) for test in tests] for tests in lists if tests]
    return [costs.get(test, 1) for test in numbers], needs


if tool == "HiGHS":
    import highspy
    import numpy

    def solve(costs: list[int], needs: list[list[int]]) -> tuple[float, float]:
        solver, tests = highspy.Highs(), len(costs)
        for option in [("output_flag", False), ("mip_rel_gap", 0.0), ("time_limit", SECONDS)]:
            solver.setOptionValue(*option)
        solver.addVars(tests, numpy.zeros(tests), numpy.ones(tests))
        solver.changeColsCost(tests, numpy.arange(tests), numpy.array(costs, dtype=float))
        solver.changeColsIntegrality(tests, numpy.arange(tests), numpy.ones(tests, dtype="uint8"))
        entries = numpy.concatenate(needs)
        starts = numpy.cumsum([0] + [len(need) for need in needs[:-1]])
        ones, unbounded = numpy.ones(len(needs)), numpy.full(len(needs), highspy.kHighsInf)
        solver.addRows(len(needs), ones, unbounded, len(entries), starts, entries, numpy.ones(len(entries)))
        solver.run()
        return solver.getInfo().mip_dual_bound, solver.getInfo().objective_function_value
else:
    from ortools.sat.python import cp_model

    def solve(costs: list[int], needs: list[list[int]]) -> tuple[float, float]:
        model, solver = cp_model.CpModel(), cp_model.CpSolver()
        chosen = [model.new_bool_var("") for _ in costs]
        for need in needs:
            model.add(cp_model.LinearExpr.sum([chosen[test] for test in need]) >= 1)
        model.minimize(cp_model.LinearExpr.weighted_sum(chosen, costs))
        solver.parameters.max_time_in_seconds = SECONDS
        # On few cores its portfolio leaves out the linear relaxation, and is far slower than this.
        solver.parameters.num_workers = 1
        solver.parameters.linearization_level = 2
        solver.solve(model)
        return solver.best_objective_bound, solver.objective_value


times: list[float] = []
while len(times) < 5 and sum(times) < 2:
    start = time.perf_counter()
    lower, upper = map(round, solve(*read()))
    times.append(time.perf_counter() - start)
print(tool, upper if lower == upper else f"{lower} to {upper}", f"{min(times):.5f}", sep="\t")
