FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install -y make zip libxxhash-dev libzydis-dev llvm-19-dev
ENV LLVM_CONFIG=llvm-config-19
COPY . $SRC/phistress
WORKDIR $SRC/phistress
COPY .clusterfuzzlite/build.sh $SRC/
