# In a clone:  conda env create -f environment.yml && conda run -n mrlab --no-capture-output mrlab lab
name: mrlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - jupyterlab>=4.2
  - ipywidgets>=8.1
  - matplotlib-base>=3.8
  - pandas>=3,<4
  - pip
  - pip:
      # mrlab itself, its other dependencies, and nbval and pytest to test it
      - -e .[test]
