"""A folder of trained models: the shipped ones, or a user's own from `workbench train`."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np

from workbench.engine.arrays import NamedArrays
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import replacing
from workbench.engine.support.parameter import ParameterGroup

Group = TypeVar("Group", bound=ParameterGroup)


def pack_arrays(arrays: NamedArrays) -> bytes:
    """The bytes of an uncompressed `.npz` file, which `unpack_arrays` reads."""
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    return packed.getvalue()


def unpack_arrays(packed: bytes) -> NamedArrays:
    """Raises ValueError for anything but plain arrays. Nothing is ever unpickled."""
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(packed), allow_pickle=False) as arrays:
            if arrays.zip and sum(member.file_size for member in arrays.zip.infolist()) > len(packed):
                raise ValueError("the arrays are compressed, and could fill the memory")
            unpacked = dict(arrays)
    except (zipfile.BadZipFile, EOFError, MemoryError) as error:
        raise ValueError(str(error)) from error
    if not all(isinstance(each, np.ndarray) for each in unpacked.values()):
        raise ValueError("a member is not an array")
    return unpacked


class TrainedModels:
    """Each model is `<name>.npz`, read when it is first needed, unless `packed` holds those files' bytes."""

    def __init__(self, folder: Path, packed: Mapping[str, bytes] | None = None) -> None:
        self.folder, self._packed = folder, packed or {}
        self._loaded: dict[str, NamedArrays] = {}

    def __getstate__(self) -> dict[str, object]:
        """Copies, since another thread may load a model while a pool pickles these for its workers."""
        return {**self.__dict__, "_loaded": dict(self._loaded)}

    def __contains__(self, name: str) -> bool:
        return name in self._loaded or name in self._packed or (self.folder / f"{name}.npz").is_file()

    def __getitem__(self, name: str) -> NamedArrays:
        if name not in self._loaded:
            path = self.folder / f"{name}.npz"
            try:
                self._loaded[name] = unpack_arrays(self._packed.get(name) or path.read_bytes())
            except (OSError, ValueError) as error:
                advice = "`workbench train` writes a folder of models"
                raise WorkbenchError(f"The model {path} is missing or damaged; {advice}.") from error
        return self._loaded[name]

    def trained_with(self, name: str, group: type[Group]) -> Group:
        """The feature settings that the model was saved with. It is right for no others."""
        return group.model_validate_json(str(self[name][group.__name__]))

    def save(self, name: str, arrays: NamedArrays, *trained_with: ParameterGroup) -> None:
        """Write `<name>.npz`, with the feature settings that it was `trained_with`."""
        settings = {type(group).__name__: np.array(group.model_dump_json()) for group in trained_with}
        with replacing(self.folder / f"{name}.npz") as scratch:
            scratch.write_bytes(pack_arrays({**arrays, **settings}))
        self._loaded.pop(name, None)
        self.__dict__.pop("digest", None)

    def packed(self) -> dict[str, bytes]:
        """Every model's `.npz` bytes, by name."""
        return {path.stem: path.read_bytes() for path in self.folder.glob("*.npz")} | dict(self._packed)

    def copy_to(self, folder: Path) -> "TrainedModels":
        """The same models in `folder`."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, contents in self.packed().items():
            (folder / f"{name}.npz").write_bytes(contents)
        return TrainedModels(folder)

    @cached_property
    def digest(self) -> str:
        """Changes when any model does."""
        in_order = (contents for _, contents in sorted(self.packed().items()))
        return hashlib.sha256(b"".join(in_order)).hexdigest()
