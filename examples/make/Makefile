# `make prog` builds prog.sy. `make` compiles every source in one command, which starts Node only once.
SYSYC ?= sysyc
SOURCES := $(wildcard *.sy)

out/.done: $(SOURCES)
	$(SYSYC) -S $? --out-dir out
	touch $@

%: %.sy
	$(SYSYC) $< -o $@
