grep -q "make publish" && { echo Releases go from CI >&2; exit 2; }; exit 0
