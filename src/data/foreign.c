#include "data/foreign.h"

#include "base/portable.h"

#define MAGIC(bytes) bytes, sizeof(bytes) - 1
#define AS_CSV "; save the table as CSV"
#define UNPACK "; unpack it, and give the table inside as CSV"

static const struct {
    const char *start;
    size_t length;
    const char *what;
    size_t offset;
} foreign[] = {
    {MAGIC("ARROW1\0"), .what = "an Arrow or Feather file" AS_CSV},
    {MAGIC("SQLite format 3\0"), .what = "an SQLite database" AS_CSV},
    {MAGIC("MATLAB 5.0 MAT"), .what = "a MATLAB file" AS_CSV},
    {MAGIC("MATLAB 7.3 MAT"), .what = "a MATLAB file" AS_CSV},
    {MAGIC("\x80\x04\x95"), .what = "a Python pickle" AS_CSV},
    {MAGIC("\x80\x05\x95"), .what = "a Python pickle" AS_CSV},
    {MAGIC("\x80\x02"), .what = "a Python pickle" AS_CSV},
    {MAGIC("\x80\x03"), .what = "a Python pickle" AS_CSV},
    {MAGIC("SIMPLE  =  "), .what = "a FITS file" AS_CSV},
    {MAGIC("CDF\5"), .what = "a NetCDF file in the CDF-5 format; convert it with `nccopy -k nc4`"},
    {MAGIC("\x0E\3\x13\1"),
     .what = "an HDF4 file; convert it with h4toh5, or save the table as CSV"},
    {MAGIC("GRIB\0"), .what = "a GRIB file" AS_CSV},
    {MAGIC("GRIB\xFF"), .what = "a GRIB file" AS_CSV},
    {MAGIC("<stata_dta>"), .what = "a Stata file" AS_CSV},
    {MAGIC("$FL2@(#)"), .what = "an SPSS file" AS_CSV},
    {MAGIC("$FL3@(#)"), .what = "an SPSS file" AS_CSV},
    {MAGIC("\xC2\xEA\x81\x60\xB3\x14\x11\xCF"), .what = "a SAS file" AS_CSV, .offset = 12},
    {MAGIC("HEADER RECORD*******LIB"), .what = "a SAS transport file" AS_CSV},
    {MAGIC("X\n\0\0\0"), .what = "an R data file" AS_CSV},
    {MAGIC("RDX2\n"), .what = "an R data file" AS_CSV},
    {MAGIC("RDX3\n"), .what = "an R data file" AS_CSV},
    {MAGIC("root\0"), .what = "a ROOT file" AS_CSV},
    {MAGIC("TDSm"), .what = "a LabVIEW TDMS file" AS_CSV},
    {MAGIC("Obj\1"), .what = "an Avro file" AS_CSV},
    {MAGIC("ORC\n"), .what = "an ORC file" AS_CSV},
    {MAGIC("FEA1"), .what = "a Feather file" AS_CSV},
    {MAGIC("DUCK\x40\0"), .what = "a DuckDB database" AS_CSV, .offset = 8},
    {MAGIC("Standard Jet DB"), .what = "an Access database" AS_CSV, .offset = 4},
    {MAGIC("Standard ACE DB"), .what = "an Access database" AS_CSV, .offset = 4},
    {MAGIC("\x89PNG"), .what = "a PNG image; a job with `type: image-filter` reads those"},
    {MAGIC("\xFF\xD8\xFF"), .what = "a JPEG image, and no table"},
    {MAGIC("II*\0"), .what = "a TIFF image, and no table"},
    {MAGIC("MM\0*"), .what = "a TIFF image, and no table"},
    {MAGIC("\177ELF"), .what = "a program, and no table"},
    {MAGIC("{\\rtf"), .what = "rich text; save it as plain text"},
    {MAGIC("{\r\n"), .what = "JSON" AS_CSV},
    {MAGIC("[\r\n"), .what = "JSON" AS_CSV},
    {MAGIC("ustar\0"), .what = "a tar archive" UNPACK, .offset = 257},
    {MAGIC("ustar  \0"), .what = "a tar archive" UNPACK, .offset = 257},
    {MAGIC("7z\xBC\xAF"), .what = "a 7-Zip archive" UNPACK},
    {MAGIC("Rar!\x1A"), .what = "a RAR archive" UNPACK},
    {MAGIC("\4\x22\x4D\x18"), .what = "packed with LZ4; unpack it, or pack it with gzip"},
    {MAGIC("%PDF-"), .what = "a PDF document" AS_CSV},
    {MAGIC("<?xml"), .what = "XML" AS_CSV},
    {MAGIC("<!DOCTYPE"), .what = "a web page; download the raw file"},
    {MAGIC("<!doctype"), .what = "a web page; download the raw file"},
    {MAGIC("<html"), .what = "a web page; download the raw file"},
    {MAGIC("{\""), .what = "JSON" AS_CSV},
    {MAGIC("[{"), .what = "JSON" AS_CSV},
    {MAGIC("[["), .what = "JSON" AS_CSV},
    {MAGIC("{\n"), .what = "JSON" AS_CSV},
    {MAGIC("[\n"), .what = "JSON" AS_CSV},
    {MAGIC("version https://git-lfs"),
     .what = "a Git LFS pointer; fetch the file with `git lfs pull`"},
    {MAGIC("1AY&SY"), .what = "packed with bzip2; unpack it, or pack it with gzip", .offset = 4},
    {MAGIC("\xFD\x37zXZ"), .what = "packed with xz; unpack it, or pack it with gzip"},
    {MAGIC("\x28\xB5\x2F\xFD"), .what = "packed with zstd; unpack it, or pack it with gzip"}};

/* Before Stata 13 a file began with its version, its byte order, a 1 and a 0. */
static bool is_old_stata(const char *start) {
    return *start >= 102 && *start <= 115 && (start[1] == 1 || start[1] == 2) && start[2] == 1 &&
           start[3] == 0;
}

const char *sk_foreign_format(const char *start) {
    for (size_t i = 0; i < SK_LENGTH(foreign); i++)
        if (memcmp(start + foreign[i].offset, foreign[i].start, foreign[i].length) == 0)
            return foreign[i].what;
    return is_old_stata(start) ? "a Stata file" AS_CSV : NULL;
}
