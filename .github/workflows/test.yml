name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          # The last one is the default.
          python-version: |
            3.11
            3.15
            3.14
      - uses: actions/setup-java@v6
        with:
          distribution: temurin
          java-version: 25
      - name: Set up Maven 3.10
        run: |
          mvn --batch-mode --quiet dependency:unpack \
            -Dartifact=org.apache.maven:apache-maven:3.10.3:tar.gz:bin -DoutputDirectory=.
          echo "$PWD/apache-maven-3.10.3/bin" >> "$GITHUB_PATH"
        working-directory: ${{ runner.temp }}
      - name: Set up GCC 16
        run: |
          sudo add-apt-repository --yes ppa:ubuntu-toolchain-r/test
          sudo apt-get install --yes g++-16
          for name in gcc cc; do sudo ln -sf /usr/bin/gcc-16 "/usr/local/bin/$name"; done
          for name in g++ c++; do sudo ln -sf /usr/bin/g++-16 "/usr/local/bin/$name"; done
      - uses: actions/setup-go@v7
        with:
          go-version: "1.27"
          cache: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: .ci/run
