#pragma once

#include <stdexcept>
#include <string>

namespace lapilli {

/// What went wrong, in the parts that a user needs. Only `cause` is required.
struct Problem {
  std::string file;
  std::string place;   ///< Such as "line 4" or "emitters[0].speed".
  std::string cause;   ///< A whole sentence.
  std::string remedy;  ///< A whole sentence.
};

/// The one exception type that Lapilli throws. `what()` reads "file: place: cause remedy".
class Error : public std::runtime_error {
 public:
  enum class Kind {
    kBadInput,  ///< The caller can fix it by asking for something else.
    kFailure,   ///< The machine could not do what was rightly asked.
  };

  Error(Kind kind, Problem problem);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const Problem& problem() const { return problem_; }

 private:
  Kind kind_;
  Problem problem_;
};

[[nodiscard]] Error badInput(Problem problem);
[[nodiscard]] Error failure(Problem problem);

}  // namespace lapilli
