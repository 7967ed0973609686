"""Calling compiled functions by their addresses.

A direct call would compile a second copy of the callee into the caller.
"""

from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def get_entry_address(function: Any, *arguments: Any) -> int:
    """Return the address of the `entry` `function`, compiled for the types of `arguments`."""
    argument_types = tuple(map(numba.typeof, arguments))
    function.compile(argument_types)
    result = function.overloads[argument_types]
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name)


@intrinsic
def get_kernel_address(typing_context: Any, function: Any, arguments: Any) -> Any:
    """In compiled code, return the address of the `kernel` `function` for the tuple `arguments`."""
    argument_types = tuple(arguments)
    function.dispatcher.compile(argument_types)
    result = function.dispatcher.overloads[argument_types]

    def emit_address(context: Any, builder: Any, *_: Any) -> Any:
        context.add_linking_libs([result.library])
        declaration = context.declare_function(builder.module, result.fndesc)
        return builder.ptrtoint(declaration, cgutils.intp_t)

    return types.int64(function, arguments), emit_address


@intrinsic
def call_entry(typing_context: Any, address: Any, arguments: Any) -> Any:
    """In compiled code, call the function at `address` with the tuple `arguments`.

    The function must return an int64. `address` must come from `get_entry_address` or
    `get_kernel_address` for arguments of exactly these types, which is not checked.
    """

    def emit_call(context: Any, builder: Any, _: Any, values: Any) -> Any:
        convention, argument_types = context.call_conv, tuple(arguments)
        function_type = convention.get_function_type(types.int64, argument_types)
        function = builder.inttoptr(values[0], function_type.as_pointer())
        status, result = convention.call_function(
            builder, function, types.int64, argument_types, cgutils.unpack_tuple(builder, values[1])
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.int64(address, arguments), emit_call
