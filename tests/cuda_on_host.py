"""The CUDA source without a GPU: compiled for the host to run it, and by NVRTC to see that it compiles."""

import ctypes
import ctypes.util
import shutil
import subprocess
import sysconfig
from functools import cache
from pathlib import Path

import numpy as np

from argmine.kernel import cupy_backend
from support import missing


def host_device(folder):
    compiler = shutil.which("c++") or missing("a C++ compiler")
    source = Path(cupy_backend.__file__).with_name("sequence_kernel.cu")

    @cache
    def library(options):
        target = folder / f"{''.join(options)}.so"
        flags = ["-std=c++14", "-O1", "-shared", "-fPIC", f'-DKERNEL_SOURCE="{source}"', *options]
        subprocess.run([compiler, *flags, Path(__file__).with_suffix(".cpp"), "-o", target], check=True)
        return ctypes.CDLL(str(target))

    def kernel(name, options):
        def launch(grid, block, arguments, shared_mem):
            arrays, numbers = arguments[:7], arguments[7:]
            assert all(array.flags.c_contiguous for array in arrays)
            assert 0 < grid[1] < 65536 and grid[0] > 0
            in_shared = name == "usual_lengths"
            size = ctypes.c_longlong(shared_mem if in_shared else arrays[6].nbytes)
            pointers = (ctypes.c_void_p * 7)(*(array.ctypes.data for array in arrays))
            assert library(options).run(in_shared, *grid, *block, size, pointers, (ctypes.c_int * 5)(*numbers)) == 0

        return launch

    return cupy_backend.Device(np, np.array, kernel)


def nvrtc_report(options, architecture="sm_90"):
    """What the assembler says of each entry point's registers and spills."""
    places = [Path(sysconfig.get_path("purelib"), "nvidia/cuda_nvrtc/lib"), Path(sysconfig.get_path("data"), "lib")]
    folder = next((place for place in places if any(place.glob("libnvrtc.so*"))), None) or missing("NVRTC")
    ctypes.CDLL(str(min(folder.glob("libnvrtc-builtins.so*"))), ctypes.RTLD_GLOBAL)
    nvrtc, program, size = ctypes.CDLL(str(min(folder.glob("libnvrtc.so*")))), ctypes.c_void_p(), ctypes.c_size_t()
    assert not nvrtc.nvrtcCreateProgram(ctypes.byref(program), cupy_backend.source().encode(), b"k.cu", 0, None, None)
    flags = [flag.encode() for flag in (*options, f"-arch={architecture}", "--ptxas-options=-v")]
    status = nvrtc.nvrtcCompileProgram(program, len(flags), (ctypes.c_char_p * len(flags))(*flags))
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    assert status == 0, log.value.decode()
    return log.value.decode()
