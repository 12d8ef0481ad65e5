/* Goes ahead of a C++ kernel and its parameters, for the wrapper that follows them. It is C++11. */

#include <type_traits>

namespace kdyno {

typedef decltype(sizeof 0) Size;
enum Memory { kdyno_scalar, kdyno_array, kdyno_null };
/* An element of a type that C++ has no standard name for. */
template <Size Bytes> struct KdynoOpaque { unsigned char bytes[Bytes]; };
/* Orders overloads: the highest that is viable is taken. */
template <int Level> struct KdynoRank : KdynoRank<Level - 1> {};
template <> struct KdynoRank<0> {};

template <bool Condition> using Only = typename std::enable_if<Condition, int>::type;
template <class Type> using Unreferenced = typename std::remove_reference<Type>::type;
template <class Type> using Plain = typename std::remove_cv<Unreferenced<Type>>::type;
template <class Type> using Leaf = Plain<typename std::remove_all_extents<Type>::type>;

template <class Type, class = int> struct SizeOf : std::integral_constant<Size, 0> {};
template <class Type>
struct SizeOf<Type, Only<!std::is_void<Type>::value && (sizeof(Type) > 0)>>
    : std::integral_constant<Size, sizeof(Type)> {};

template <class Type> constexpr bool kdyno_is_time() {
  return std::is_floating_point<Type>::value;
}

/* One of the project's arguments. What the wrapper names has a prefix that no parameter will. */
template <Memory Kind, class Element, Size Count> struct KdynoArgument {
  template <class Type> static constexpr bool holds() {
    return std::is_arithmetic<Type>::value
               ? std::is_same<Element, KdynoOpaque<1>>::value ||
                     (SizeOf<Type>::value == sizeof(Element) &&
                      (!std::is_arithmetic<Element>::value ||
                       std::is_floating_point<Type>::value ==
                           std::is_floating_point<Element>::value))
               : !std::is_pointer<Type>::value && SizeOf<Type>::value % sizeof(Element) == 0;
  }

  template <class Parameter> static constexpr bool kdyno_fits() {
    return std::is_pointer<Plain<Parameter>>::value
               ? Kind == kdyno_null ||
                     (Kind == kdyno_array &&
                      holds<Leaf<typename std::remove_pointer<Plain<Parameter>>::type>>())
           : Kind == kdyno_scalar ? holds<Leaf<Plain<Parameter>>>() &&
                                        SizeOf<Plain<Parameter>>::value == Count * sizeof(Element)
                                  : Kind == kdyno_array && std::is_reference<Parameter>::value &&
                                        holds<Leaf<Plain<Parameter>>>() &&
                                        SizeOf<Plain<Parameter>>::value <= Count * sizeof(Element);
  }

  /* The address of the scalar's aligned copy, or of the pointer to the array. */
  void *kdyno_value;

  /* For a parameter whose type is known. */
  template <class Parameter> Unreferenced<Parameter> &kdyno_as() const {
    bool is_itself = Kind == kdyno_scalar || std::is_pointer<Plain<Parameter>>::value;
    return *static_cast<Unreferenced<Parameter> *>(is_itself ? kdyno_value
                                                             : *static_cast<void **>(kdyno_value));
  }

  /* For choosing among overloads. */
  template <class Type, Only<Kind != kdyno_scalar && kdyno_fits<Type *>()> = 0>
  operator Type *() const {
    return *static_cast<Type **>(kdyno_value);
  }
  template <class Type,
            Only<(Kind == kdyno_scalar || std::is_array<Type>::value) && kdyno_fits<Type &>()> = 0>
  operator Type &() const {
    return kdyno_as<Type &>();
  }
};

/* Unlike a cast, these depend on the wrapper's template parameter, so a call that does not fit is
 * passed over rather than refused. */
template <class Type, class Address> Type &kdyno_get(Address address) {
  return *static_cast<Type *>(address);
}
template <class Argument, class Address> Argument kdyno_make(Address address) {
  return Argument{address};
}

} // namespace kdyno
