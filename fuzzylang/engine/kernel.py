"""Steps of a plan as one loop of machine code, compiled by LLVM for this processor.

The loop takes a register's worth of rows at a time and keeps their values in registers. It has only
operations that IEEE 754 rounds exactly, in the plan's order, so it gives NumPy's bits.
Nothing of a rule file but its numbers reaches the compiler.
"""

import ctypes
import struct
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import llvmlite.binding as llvm

from fuzzylang.engine import kernel_lookups
from fuzzylang.engine.lookups import Lookup
from fuzzylang.engine.plan import Floats
from fuzzylang.model.primitives import Step

_FEATURES = llvm.get_host_cpu_features()
LANES = 8 if _FEATURES.get("avx512f") else 4
_VECTOR = f"<{LANES} x double>"
_FLAGS = f"<{LANES} x i1>"
_INTRINSICS = {"abs": "fabs", "floor": "floor", "sqrt": "sqrt"}


def _choice(test: str, then: str, otherwise: str, result: str = "{r}") -> str:
    return (
        f"{result}.if = fcmp {test}\n"
        f"{result} = select {_FLAGS} {result}.if, {_VECTOR} {then}, {_VECTOR} {otherwise}\n"
    )


def _better(beats: str, result: str = "{r}") -> str:
    """One instruction, which gives NaN only if its first side is."""
    return _choice(f"{beats} {_VECTOR} {{1}}, {{0}}", "{1}", "{0}", result)


def _extreme(beats: str) -> str:
    """As NumPy's minimum and maximum, which give NaN if either side is."""
    return _better(beats, "{r}.best") + _choice(f"uno {_VECTOR} {{1}}, {{1}}", "{1}", "{r}.best")


def _constant(value: float) -> str:
    return f"splat (double 0x{struct.pack('>d', value).hex()})"


# Each operation's instructions, with {r} for its result and {0}, {1} and {2} for its arguments.
_INSTRUCTIONS = {
    **{
        op: f"{{r}} = f{op[:3]} {_VECTOR} {{0}}, {{1}}"
        for op in ("add", "subtract", "multiply", "divide")
    },
    **{
        op: _choice(f"{test} {_VECTOR} {{0}}, {{1}}", _constant(1), _constant(0))
        for op, test in (("less", "olt"), ("less_equal", "ole"), ("equal", "oeq"))
    },
    **{
        op: f"{{r}} = call {_VECTOR} @llvm.{name}.v{LANES}f64({_VECTOR} {{0}})"
        for op, name in _INTRINSICS.items()
    },
    "min": _extreme("olt"),
    "max": _extreme("ogt"),
    "select": _choice(f"une {_VECTOR} {{0}}, {_constant(0)}", "{1}", "{2}"),
}
_WITHOUT_NAN = {"min": _better("olt"), "max": _better("ogt")}
_COMPARISONS = ("less", "less_equal", "equal")
# A comparison made in the same loop need not be turned into a number and back.
_SELECT_DIRECTLY = f"{{r}} = select {_FLAGS} {{0}}.if, {_VECTOR} {{1}}, {_VECTOR} {{2}}"


def can_compile(step: Step) -> bool:
    return step.op in _INSTRUCTIONS or isinstance(step.detail, Lookup)


def _instruction(step: Step, comparisons: set[int], safe: Sequence[bool]) -> str:
    if step.op in _WITHOUT_NAN and safe[step.arguments[1]]:
        return _WITHOUT_NAN[step.op]
    if step.op == "select" and step.arguments[0] in comparisons:
        return _SELECT_DIRECTLY
    if isinstance(step.detail, Lookup):
        return kernel_lookups.instructions(step.detail, LANES)
    return _INSTRUCTIONS[step.op]


class Kernel:
    """Runs the steps at `indices`, given arrays for those it `reads` and those it `writes`.

    `safe` says of each step whether it is never NaN.
    """

    def __init__(
        self,
        steps: Sequence[Step],
        indices: Sequence[int],
        writes: Sequence[int],
        safe: Sequence[bool],
    ) -> None:
        arguments = {argument for index in indices for argument in steps[index].arguments}
        self.reads = [a for a in sorted(arguments - {*indices}) if steps[a].op != "constant"]
        self.writes = writes
        self._steps = steps  # which keep alive the tables that the code has the addresses of
        llvm.check_jit_execution()  # an OSError now, in place of a crash when the code runs
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        machine = llvm.Target.from_default_triple().create_target_machine(
            llvm.get_host_cpu_name(), _FEATURES.flatten(), opt=1, jit=True
        )
        module = llvm.parse_assembly("\n".join(self._source(steps, indices, safe)))
        self._engine = llvm.create_mcjit_compiler(module, machine)
        self._engine.finalize_object()
        signature = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64)
        self._function = signature(self._engine.get_function_address("run"))

    def bound(self, arrays: Sequence[Floats], rows: int) -> Callable[[], object]:
        """A call on `arrays`, for `reads` and then `writes`.

        The caller must keep the arrays alive, and this kernel too, since its machine code is freed
        with it. Machine code checks nothing, so the arrays are checked here.
        """
        fit = all(a.shape == (rows,) and a.dtype == float and a.flags.c_contiguous for a in arrays)
        if not fit or rows < LANES or len(arrays) != len(self.reads) + len(self.writes):
            raise ValueError("the kernel needs a full, contiguous array of floats for each value")
        addresses = (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))
        return partial(self._function, addresses, rows - LANES)

    def _source(
        self, steps: Sequence[Step], indices: Sequence[int], safe: Sequence[bool]
    ) -> Iterator[str]:
        """The last turn of the loop steps back to end on the last row, and so redoes a few."""
        for name in _INTRINSICS.values():
            yield f"declare {_VECTOR} @llvm.{name}.v{LANES}f64({_VECTOR})"
        if any(isinstance(steps[index].detail, Lookup) for index in indices):
            yield from kernel_lookups.definitions(LANES)
        # On an aligned stack, no value that is put aside straddles two lines of the cache.
        yield "define void @run(ptr %arrays, i64 %last) alignstack(64) {"
        yield "start:\nbr label %loop\nloop:"
        yield "%wanted = phi i64 [0, %start], [%next, %loop]"
        yield "%more = icmp slt i64 %wanted, %last\n%row = select i1 %more, i64 %wanted, i64 %last"
        for place, index in enumerate([*self.reads, *self.writes]):
            yield f"%slot{index} = getelementptr ptr, ptr %arrays, i64 {place}"
            yield f"%array{index} = load ptr, ptr %slot{index}"
            yield f"%at{index} = getelementptr double, ptr %array{index}, i64 %row"
        for index in self.reads:
            yield f"%v{index} = load {_VECTOR}, ptr %at{index}, align 8"
        comparisons = {i for i in indices if steps[i].op in _COMPARISONS}
        for index in indices:
            names = (
                _constant(steps[a].detail) if steps[a].op == "constant" else f"%v{a}"
                for a in steps[index].arguments
            )
            yield _instruction(steps[index], comparisons, safe).format(*names, r=f"%v{index}")
        for index in self.writes:
            yield f"store {_VECTOR} %v{index}, ptr %at{index}, align 8"
        yield f"%next = add i64 %wanted, {LANES}\nbr i1 %more, label %loop, label %done"
        yield "done:\nret void\n}"
