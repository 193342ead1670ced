# Installing and packaging. core/base/resource.h says where the installed program looks for its parts.
PREFIX ?= /usr/local## where 'make install' puts things
DESTDIR ?=## a directory to stage the installation in
DEB_MAINTAINER ?= phistress developers## the maintainer that 'make deb' names

ROOT_DIRECTORY = $(DESTDIR)$(PREFIX)
INSTALLED := $(BUILD)/phistress $(BUILD)/phistress.1 $(HARNESS_PROGRAMS) $(HARNESS_LIBRARIES) $(HARNESS_DATA) left-out
DIST_NAME := phistress-$(VERSION)

all: $(BUILD)/phistress.1
$(BUILD)/phistress.1: scripts/packaging/manual scripts/packaging/phistress.1.in $(BUILD)/phistress
	$(call say,MAN) scripts/packaging/manual $(BUILD)/phistress scripts/packaging/phistress.1.in >$@

# $(call install_tree,SOURCE,DESTINATION) copies a directory, if it exists, readable by all whatever the umask.
install_tree = if [ -d $(1) ]; then install -d "$(ROOT_DIRECTORY)/$(2)" && cp -R $(1)/. "$(ROOT_DIRECTORY)/$(2)" \
	&& chmod -R u=rwX,go=rX "$(ROOT_DIRECTORY)/$(2)"; fi
install_files = $(if $(strip $(2)),install -D -m $(1) -t "$(ROOT_DIRECTORY)/$(3)" $(2),:)
remove_own_directories = rm -rf $(foreach place,$(1),"$(ROOT_DIRECTORY)/$(place)/phistress")

.PHONY: install uninstall dist deb
install: $(INSTALLED) install-library ## install the program, harnesses, seeds, library and manual
	$(call say,COPY,$(ROOT_DIRECTORY)) $(call remove_own_directories,share share/doc)
	@$(call install_files,755,$(BUILD)/phistress,bin)
	@$(call install_files,755,$(HARNESS_PROGRAMS),lib/phistress)
	@$(call install_files,644,$(HARNESS_LIBRARIES),lib/phistress)
	@$(call install_files,644,$(HARNESS_DATA),share/phistress)
	@$(call install_files,644,$(BUILD)/phistress.1,share/man/man1)
	@$(call install_files,644,$(wildcard README.md CHANGELOG.md) LICENSE,share/doc/phistress)
	@$(call install_tree,corpus/seeds,share/phistress/seeds)
	@$(call install_tree,corpus/regressions,share/phistress/regressions)
	@$(call install_tree,docs,share/doc/phistress/docs)
	@$(call install_tree,examples,share/doc/phistress/examples)

uninstall: uninstall-library ## remove what 'make install' put in place
	$(call say,REMOVE,$(ROOT_DIRECTORY)) $(call remove_own_directories,lib share share/doc)
	@rm -f "$(ROOT_DIRECTORY)/bin/phistress" "$(ROOT_DIRECTORY)/share/man/man1/phistress.1"

dist: ## pack the sources as build/phistress-VERSION.tar.gz
	@mkdir -p $(BUILD)
	$(call say,TAR,$(BUILD)/$(DIST_NAME).tar.gz) scripts/packaging/dist $(DIST_NAME) $(BUILD)

deb: $(INSTALLED) library ## build a Debian package in build/
	@rm -rf $(BUILD)/deb
	@$(MAKE) install PREFIX=/usr DESTDIR='$(abspath $(BUILD))/deb/debian/phistress'
	@scripts/packaging/deb $(BUILD) $(VERSION) '$(if $(LLVM_CONFIG),$(shell $(LLVM_CONFIG) --version))' '$(DEB_MAINTAINER)'
