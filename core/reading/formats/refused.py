"""Formats that whyso knows but does not read. They are refused by name."""

import re
from typing import NoReturn

from whyso.errors import UserError
from whyso.reading.context import ReadContext
from whyso.reading.sources import Source

UNPACK, EXPORT, NO_TABLE = "unpack it first", "save the table as CSV or Parquet", "give a table or text"
KNOWN = {
    rb"\x28\xb5\x2f\xfd": ("Zstandard archives", UNPACK),
    rb"7z\xbc\xaf": ("7-Zip archives", UNPACK),
    rb"Rar!\x1a": ("RAR archives", UNPACK),
    rb"\x04\x22\x4d\x18": ("LZ4 archives", UNPACK),
    rb"\x1f[\x8b\x9d]": ("compress files, or an archive inside another", UNPACK),
    rb".{257}ustar[\0 ][\0 0]": ("tar archives", UNPACK),
    rb"ARROW1\0|FEA1.{0,8}\0": ("Arrow or Feather files", EXPORT),
    rb"ORC.{0,60}\0": ("ORC files", EXPORT),
    rb"Obj\x01": ("Avro files", EXPORT),
    rb"\x89HDF|CDF[\x01\x02]": ("HDF5 or NetCDF files", EXPORT),
    rb"RD[AX][23]\n|X\n\0\0": ("R's data files", EXPORT),
    rb"\x80[\x02-\x05]": ("Python pickles", EXPORT),
    rb"\x93NUMPY": ("NumPy's files", EXPORT),
    rb"MATLAB \d.\d MAT-file": ("MATLAB's files", EXPORT),
    rb".{8}DUCK.\0": ("DuckDB databases", EXPORT),
    rb"\0\x01\0\0Standard ": ("Access databases", EXPORT),
    rb"%PDF-\d": ("PDF", NO_TABLE),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("pictures", NO_TABLE),
}


def claims(start: bytes, suffix: str) -> bool:
    return any(re.match(magic, start, re.DOTALL) for magic in KNOWN)


def read(source: Source, context: ReadContext) -> NoReturn:
    what, cure = next(each for magic, each in KNOWN.items() if re.match(magic, source.start(), re.DOTALL))
    raise UserError(f"{source.name}: whyso does not read {what}; {cure}")
