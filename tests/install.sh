#!/usr/bin/env bash
# Installs the package as users do, outside the checkout, and runs the demo from each install.
set -euo pipefail
python=$1
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# With no options, `build` makes the sdist and then the wheel from that sdist.
"$python" -m build --outdir dist "$checkout" >build.log 2>&1 || { cat build.log; exit 1; }
"$python" -m venv user
for source in dist/*.whl "git+file://$checkout"; do
    user/bin/pip install --quiet --disable-pip-version-check "$source"
    user/bin/ccgctx demo | grep "Dependency accuracy"
    user/bin/pip uninstall --quiet --yes ccgctx
done
