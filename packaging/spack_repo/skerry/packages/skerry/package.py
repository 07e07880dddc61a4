from pathlib import Path

from spack.package import conflicts, depends_on, version
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.makefile import MakefilePackage


class Skerry(MakefilePackage, CudaPackage):
    """Symbolic regression and evolutionary optimisation, on CPUs, GPUs and MPI ranks."""

    # The checkout that holds this file.
    git = Path(__file__).resolve().parents[5].as_uri()

    version("main", branch="main")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("fast-float", type="build")
    depends_on("xxhash", type="build")
    depends_on("mpi")
    depends_on("hdf5@1.10: ~mpi")
    depends_on("jansson@2.11:")
    depends_on("libpng@1.6:")
    depends_on("libyaml")
    depends_on("zlib-api")
    depends_on("cuda@12:", when="+cuda")

    for arch in CudaPackage.cuda_arch_values:
        if int(arch.rstrip("af")) < 75:
            conflicts(f"cuda_arch={arch}", when="+cuda", msg="Skerry needs capability 7.5 or more")

    @property
    def build_targets(self):
        spec = self.spec
        # Only their headers are used, and Spack's compiler wrappers add those of linked libraries.
        headers = " ".join(f"-I{spec[name].prefix.include}" for name in ("fast-float", "xxhash"))
        settings = [f"MPICC={spec['mpi'].mpicc}", f"CPPFLAGS={headers}"]
        if spec.satisfies("~cuda"):
            return [*settings, "CUDA=0"]
        settings.append(f"NVCC={spec['cuda'].prefix.bin.nvcc}")
        if not spec.satisfies("cuda_arch=none"):
            # The Makefile keeps the first as PTX, so that is the oldest.
            archs = sorted(spec.variants["cuda_arch"].value, key=lambda a: int(a.rstrip("af")))
            settings.append(f"CUDA_ARCHS={' '.join(archs)}")
        return settings

    @property
    def install_targets(self):
        return [*self.build_targets, "install", f"PREFIX={self.prefix}"]
