# Add to .gitlab-ci.yml, and set the variable CUDALEAK_REPOSITORY to the Git URL
# that you get cudaleak from.
cudaleak:
  # Any image in which your project configures and apt offers LLVM 22.
  image: $CUDA_BUILD_IMAGE
  variables:
    GIT_DEPTH: 0
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - apt-get update
    - apt-get install -y clang-22 libclang-22-dev libclang-cpp22-dev llvm-22-dev git python3-venv
    - python3 -m venv /opt/cudaleak
    - /opt/cudaleak/bin/pip install "git+$CUDALEAK_REPOSITORY"
    - export PATH="/opt/cudaleak/bin:$PATH"
  script:
    - cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    # GitLab compares this report with the target branch's, so it gets every
    # finding. Status 1 only means that there are some.
    - cudaleak check -p build --no-baseline --format=gitlab -o cudaleak.json || test $? = 1
    # Fails on what the merge request causes.
    - cudaleak check -p build --diff "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD}" --format=html -o cudaleak.html
  artifacts:
    when: always
    paths: [cudaleak.html]
    reports:
      codequality: cudaleak.json
