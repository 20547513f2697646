# Save as .github/workflows/cudaleak.yml, and set the repository variable
# CUDALEAK_REPOSITORY to the Git URL that you get cudaleak from.
name: cudaleak

on:
  push:
    branches: [main]
  pull_request:

permissions:
  actions: read  # Uploading SARIF needs it in a private repository.
  contents: read
  security-events: write

jobs:
  cudaleak:
    runs-on: ubuntu-latest
    # Any image in which your project configures and apt offers LLVM 22.
    container: ${{ vars.CUDA_BUILD_IMAGE }}
    steps:
      - name: Install cudaleak
        env:
          CUDALEAK_REPOSITORY: ${{ vars.CUDALEAK_REPOSITORY }}
        run: |
          apt-get update
          apt-get install -y clang-22 libclang-22-dev libclang-cpp22-dev llvm-22-dev git python3-venv
          python3 -m venv /opt/cudaleak
          /opt/cudaleak/bin/pip install "git+$CUDALEAK_REPOSITORY"
          echo /opt/cudaleak/bin >> "$GITHUB_PATH"
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - uses: actions/checkout@v4
        with:
          fetch-depth: 0

      - name: Configure
        run: cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

      # Code scanning tracks old findings itself, so it gets all of them.
      # Status 1 only means that there are some.
      - name: Write SARIF
        run: cudaleak check -p build --no-baseline --format=sarif -o cudaleak.sarif || test $? = 1

      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('cudaleak.sarif') != '' }}
        with:
          sarif_file: cudaleak.sarif
          category: cudaleak

      - name: Fail on what the pull request causes
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: cudaleak check -p build --diff "$BASE"
