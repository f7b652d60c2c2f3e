"""Which encoder the product uses, and where its file is. Importing this costs nothing."""

import os
from importlib.util import find_spec
from pathlib import Path

from workbench.engine.files import data_folder

ENCODER_NAME = "CAM++"
ENCODER_MAKER = "the 3D-Speaker project"
ENCODER_LICENCE = "Apache-2.0"
ENCODER_SIZE_BYTES = 28_281_164
ENCODER_REPOSITORY = "csukuangfj/speaker-embedding-models"
ENCODER_SOURCE = f"Hugging Face, {ENCODER_REPOSITORY}"
ENCODER_REVISION = "0743f301363dec56491a490f6d6cbc9d67f9a3bf"
ENCODER_FILE_NAME = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
ENCODER_SHA256 = "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2"

ENCODER_VARIABLE = "WORKBENCH_ENCODER"
NO_RUNTIME = (
    "The encoder needs the package onnxruntime. On macOS 13 or an Intel Mac, use Python 3.13 or older."
)


def encoder_path() -> Path:
    """Where installing puts the file."""
    return data_folder() / "encoder" / "campplus.onnx"


def prepared_folder() -> Path:
    """Where encoders are kept once they are ready to run. What is missing there is made again."""
    return data_folder() / "prepared-encoders"


def can_run_encoder() -> bool:
    """Whether onnxruntime is there. It has no build for some Macs."""
    return find_spec("onnxruntime") is not None


def installed_encoder() -> Path | None:
    """The file that `WORKBENCH_ENCODER` names, or else the installed one; None if there is none to run.

    A named file is given even if it is missing, so that the mistake is reported where it is opened.
    """
    if not can_run_encoder():
        return None
    if named := os.environ.get(ENCODER_VARIABLE):
        return Path(named)
    return encoder_path() if encoder_path().is_file() else None
