# Each target answers what results/ does not answer yet. An interrupted target resumes.
# TIMEOUT is in seconds, for each open question or group search. Exit status 3: some stay open.
TIMEOUT ?= 3600
EXPERIMENTS := eluder rtd no-clash uniform factors compression

.PHONY: $(EXPERIMENTS) frontier gallery hunts open-cases papers relations separations

$(EXPERIMENTS): .venv/base
	$(SATCLASS) run experiments/$@.toml --timeout $(TIMEOUT) || [ $$? = 3 ]

frontier: .venv/base
	$(SATCLASS) run experiments/frontier.toml --timeout $(TIMEOUT) || [ $$? = 3 ]
	$(BIN)/python -m experiments.frontier_chart

gallery: .venv/base
	$(SATCLASS) run experiments/gallery.toml
	$(BIN)/python -m experiments.gallery

separations: .venv/base
	$(BIN)/python -m experiments.separations

open-cases: .venv/base
	$(BIN)/python -m experiments.open_cases $(TIMEOUT)

relations: .venv/base
	$(BIN)/python -m experiments.relations

papers: .venv/base
	$(BIN)/python -m experiments.papers

hunt = $(SATCLASS) hunt "vcd<=$1, tsmin>=$2" --points $3 $4 --timeout $(TIMEOUT) \
	--out results/hunts || [ $$? = 3 ]

hunts: .venv/base
	$(call hunt,3,6,12..20)
	$(call hunt,2,4,14..20)
	$(call hunt,3,5,9..11)
	$(call hunt,4,6,8..9)
	$(call hunt,3,5,12..16,--minimize concepts)
	$(SATCLASS) hunted results/hunts > results/hunts/table.md
