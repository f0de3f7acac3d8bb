# shellcheck shell=bash
# Builds Kokkos and Kokkos Kernels for the openmp or serial back end from the distribution's Trilinos source.

KAON_CACHE=${KAON_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kaon}

# Uses a private sources list and list folder, so that the machine's apt settings stay untouched.
download_trilinos_source() {
  local folder=$1 codename
  # shellcheck source=/dev/null
  codename=$(. /etc/os-release && echo "$VERSION_CODENAME")
  mkdir -p "$folder/lists/partial" "$folder/none"
  # shellcheck disable=SC2016 # apt expands these itself
  local format='deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' filter=("Identifier: Packages" "Release: $codename")
  [[ -n $(apt-get indextargets "${filter[@]}") ]] || as_root apt-get update -qq
  apt-get indextargets --format "$format" "${filter[@]}" | sort -u >"$folder/sources.list"
  local options=(-o "Dir::Etc::SourceList=$folder/sources.list" -o "Dir::Etc::SourceParts=$folder/none"
    -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/none" -o "APT::Sandbox::User=$(id -un)")
  apt-get "${options[@]}" update -qq
  (cd "$folder" && apt-get "${options[@]}" source --download-only -qq trilinos)
}

unpack_kokkos_source() {
  local source=$1 download
  [[ -d $source ]] && return
  download=$(mktemp -d "$KAON_CACHE/download.XXXXXX")
  download_trilinos_source "$download"
  mkdir "$download/source"
  tar -xf "$download"/trilinos_*.orig.tar.* -C "$download/source" --strip-components=2 \
    --wildcards '*/packages/kokkos/*' '*/packages/kokkos-kernels/*'
  mv "$download/source" "$source"
  rm -rf "$download"
}

cached_kokkos_prefix() {
  echo "$KAON_CACHE/kokkos-$1"
}

build_cached_kokkos() {
  local backend=$1 source=$KAON_CACHE/kokkos-source prefix work openmp=OFF
  prefix=$(cached_kokkos_prefix "$backend")
  [[ -e $prefix/complete ]] && return
  if ! command -v apt-get >/dev/null; then
    echo "Install Kokkos and Kokkos Kernels with the $backend back end, and set CMAKE_PREFIX_PATH to them." >&2
    return 1
  fi
  echo "Building Kokkos and Kokkos Kernels ($backend) into $prefix; this happens once." >&2
  mkdir -p "$KAON_CACHE"
  unpack_kokkos_source "$source"
  work=$(mktemp -d "$KAON_CACHE/build.XXXXXX")
  [[ $backend == openmp ]] && openmp=ON
  local common=(-G Ninja -Wno-dev --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON "-DCMAKE_INSTALL_PREFIX=$prefix" "-DCMAKE_PREFIX_PATH=$prefix")
  cmake -S "$source/kokkos" -B "$work/kokkos" "${common[@]}" -DKokkos_ENABLE_SERIAL=ON "-DKokkos_ENABLE_OPENMP=$openmp"
  cmake --build "$work/kokkos" --target install >/dev/null
  cmake -S "$source/kokkos-kernels" -B "$work/kernels" "${common[@]}" -DKokkosKernels_ADD_DEFAULT_ETI=OFF
  cmake --build "$work/kernels" --target install >/dev/null
  rm -rf "$work"
  touch "$prefix/complete"
}
